#!/usr/bin/env bash
# Runs the tests: all of them, or the steps that are named.
source "$(dirname "$0")/common.sh"

step_generator() { pytest -q tests/codegen; }

step_native() {
    configure_native
    build native
    meson test -C "$builds/native" --no-rebuild --print-errorlogs
}

step_abi() {
    configure_native
    build native opweave-libraries
    python scripts/abi.py "$builds/native"
}

# The CUDA kernels under the shim, with ThreadSanitizer, which cannot see into the CPU's pool here.
step_races() {
    configure_native
    build native races
    local programs=$builds/native/tests/shim
    local run=(env OPWEAVE_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1)
    # Older sanitizers cannot lay out their memory in a fully randomised address space.
    ! setarch -R true 2>/dev/null || run+=(setarch -R)
    "${run[@]}" python tests/shim/planted.py "$programs/planted-races" thread
    # Operators that launch the same kernels as one of these are left out.
    local operators=(mode quantile topk sort masked_median _to_copy pad searchsorted.Tensor amin cumsum _softmax bmm)
    {
        echo ./cuda-check-races data-errors selection sorting copies
        printf './opweave-check-races --cuda --light %s\n' "${operators[@]}"
    } | (cd "$programs" && xargs -L 1 -P 2 "${run[@]}")
}

step_sanitized() {
    # Without -fno-sanitize-recover and abort_on_error, Criterion passes a test that has undefined
    # behaviour or a leak. No -Werror: the instrumentation makes GCC warn of what cannot happen.
    configure sanitized -Dtests=true -Dcriterion=enabled -Dcuda=disabled -Dshim=true \
        -Db_lundef=false -Db_sanitize=address,undefined -Dc_args='-O1 -g1 -fno-sanitize-recover=all'
    build sanitized
    OPWEAVE_CHECK_LIGHT=1 ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1 \
        UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 \
        meson test -C "$builds/sanitized" --no-rebuild --print-errorlogs --timeout-multiplier 5
}

# The products that a CBLAS takes over, in a build of nothing else.
step_blas() {
    need_apt libopenblas-dev
    configure blas -Dtests=true -Dcriterion=disabled -Dwerror=true -Dcuda=disabled \
        -Dblas=openblas -Disa=portable -Dops=mm,bmm,addmm,matmul,linear \
        -Ddtypes=bfloat16,float32,float64,complex64,complex128
    build blas tests/opweave-check
    nm --dynamic "$builds/blas/libopweave.so" | grep ' cblas_sgemm' || die "it calls no CBLAS"
    "$builds/blas/tests/opweave-check"
}

step_builds() {
    need_apt cmake python3-dev
    need_python numpy
    pytest -q tests/build
}

# The sdist is made of the files that git has committed.
step_package() {
    need_apt git python3-dev
    need_python packaging
    pytest -q tests/python/install
}

# On AArch64 the native step has run the NEON kernels already.
step_neon() {
    [[ $(uname -m) == x86_64 ]] || return 0
    need_apt gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    configure neon --cross-file scripts/aarch64.ini -Dtests=true -Dwerror=true \
        -Dcriterion=disabled -Dcuda=disabled
    build neon
    meson test -C "$builds/neon" --no-rebuild --print-errorlogs --suite vec
    OPWEAVE_ISA=neon qemu-aarch64 -L /usr/aarch64-linux-gnu "$builds/neon/tests/opweave-check" --light
}

need_test_tools
run_steps "generator native abi races blas builds package sanitized neon" "$@"
