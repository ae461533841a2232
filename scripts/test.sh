#!/usr/bin/env bash
# Runs the tests: the usual steps, those named, with --slow the rest, or with --full everything.
source "$(dirname "$0")/common.sh"

usual="generator native abi docs"
slow_steps="shim demo release builds blas threads sanitized avx512 neon package"

# Sanitizers and emulators usually get one instruction set, and one cell of each instantiation.
sanitized_targets=(-Disa="$best_isa")
light=(--light)
case ${1-} in
--slow)
    shift
    usual="$slow_steps sample"
    ;;
--full)
    shift
    usual+=" $slow_steps races clang large"
    sanitized_targets=(-Disa=all -Dshim=true)
    light=()
    ;;
esac

# Between them, these launch every kind of CUDA kernel.
cuda_operators=(add.Tensor amin attention_backward attention_forward avg_pool2d bmm cat
    _cdist_forward col2im convolution_backward cumsum embedding_dense_backward grid_sampler_2d
    group_median histogram.bin_ct index.Tensor index_put masked_median masked_scatter
    max_pool2d_with_indices max_pool2d_with_indices_backward mode mse_loss multinomial
    native_dropout native_group_norm native_layer_norm native_layer_norm_backward
    numpy_quantile_position numpy_unique pad partition quantile randperm rank_filter rolling_median
    sample_logits scatter_add searchsorted.Tensor sigma_clipped_stats _softmax sort_values _to_copy
    topk topk_unsorted tril unfold_backward upsample_nearest2d _weight_int8pack_mm)

# Without -fno-sanitize-recover and abort_on_error, Criterion passes a test that has undefined
# behaviour or a leak. No -Werror: the instrumentation makes GCC warn of what cannot happen.
with_asan=(-Dtests=true -Dcuda=disabled -Db_lundef=false "-Db_sanitize=address,undefined"
    -Dc_args='-O1 -g1 -fno-sanitize-recover=all')
under_asan=(env ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1
    UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 "OPWEAVE_CHECK_LIGHT=${light:+1}")

# Older sanitizers cannot lay out their memory in a fully randomised address space.
under_tsan=(env TSAN_OPTIONS=halt_on_error=1)
! setarch -R true 2>/dev/null || under_tsan+=(setarch -R)

# check_in_halves COMMAND...: an opweave-check, as two processes that take about as long.
check_in_halves() { printf '%s\n' '[a-m]*' '[!a-m]*' | xargs -n 1 -P 2 "$@"; }

# A seeded quarter of the families, for steps that would take CI too long; with --full, all.
sampled_operators() { PYTHONPATH=codegen python scripts/sample_operators.py $((${#light[@]} ? 4 : 1)); }

step_generator() { pytest -q tests/codegen; }

step_native() {
    configure_native
    build native
    meson test -C "$builds/native" --no-rebuild --print-errorlogs
}

# The native step gives the shim one cell of each instantiation; this gives it all of an operator's.
step_shim() {
    configure_native
    build native tests/shim/opweave-check-shim
    sampled_operators |
        xargs -n 16 -P 2 "$builds/native/tests/shim/opweave-check-shim" --cuda ${light:+--once}
}

step_abi() {
    configure_native
    build native opweave-libraries
    python scripts/abi.py "$builds/native"
}

step_docs() {
    need_apt cmake git
    configure_native
    build native
    OPWEAVE_NATIVE_BUILD=$builds/native pytest -q tests/docs
}

# The last release's tests, examples and outside projects, from git's history, against this build.
step_release() {
    need_apt git
    configure_native
    build native
    OPWEAVE_NATIVE_BUILD=$builds/native pytest -q -rs tests/release
}

# The README's first command.
step_demo() {
    ./dev demo 2>&1 | diff -u <(echo "Building the demo..." && cat examples/demo.txt) -
}

# check_races BUILD: runs each line of its input, a command, on the CUDA kernels under the shim with
# ThreadSanitizer, which cannot see into the CPU's pool there.
check_races() {
    build "$1" races </dev/null
    local programs=$builds/$1/tests/shim run=("${under_tsan[@]}" env OPWEAVE_NUM_THREADS=1)
    "${run[@]}" python tests/shim/planted.py "$programs/planted-races" thread </dev/null
    (cd "$programs" && xargs -L 1 -P 2 "${run[@]}")
}

step_races() {
    configure_native
    {
        echo ./cuda-check-races data-errors selection sorting copies functions moves
        echo ./cuda-check-races long-rows many-quantiles topk
        printf './opweave-check-races --cuda --light %s\n' "${cuda_operators[@]}"
    } | check_races native
}

# What --full gives the sanitizers beyond the best instruction set, on a seeded choice of operators,
# so that its cost does not grow with the library.
step_sample() {
    local chosen
    chosen=$(python -c 'import random, sys; random.seed(sys.argv[1]); print(*random.sample(sys.argv[2:], 2))' \
        "${OPWEAVE_SAMPLE_SEED:-0}" "${cuda_operators[@]}")
    say "The sample is $chosen"
    local slim=(-Dcriterion=disabled -Dshim=true -Disa=portable "-Dops=${chosen// /,}")

    configure sample-asan "${with_asan[@]}" "${slim[@]}"
    build sample-asan
    "${under_asan[@]}" "$builds/sample-asan/tests/opweave-check" --light
    "${under_asan[@]}" meson test -C "$builds/sample-asan" --no-rebuild --print-errorlogs --suite shim

    configure sample-tsan -Dtests=true -Dcuda=disabled -Dwerror=true "${slim[@]}"
    xargs printf './opweave-check-races --cuda --light %s\n' <<<"$chosen" | check_races sample-tsan
}

# Many callers, forks and unloading, with ThreadSanitizer, on one operator of each threaded engine.
step_threads() {
    configure threads -Dtests=true -Dcriterion=disabled -Dcuda=disabled -Db_lundef=false \
        -Db_sanitize=thread -Dc_args='-O1 -g1' -Disa="$best_isa" -Ddtypes=float32 -Dsmall=disabled \
        -Dops=alias,t,median,sort,add.Tensor,sum,mm,scatter_reduce.two,_softmax
    build threads opweave-libraries tests/host/host-check tests/opweave-check
    # These share out their scratch among the workers too, and the host does not call them.
    "${under_tsan[@]}" "$builds/threads/tests/opweave-check" scatter_reduce.two _softmax
    "${under_tsan[@]}" "$builds/threads/tests/host/host-check" "$builds/threads/libopweave.so"
}

step_clang() {
    need_apt clang
    CC=clang configure clang -Dtests=true -Dcriterion=disabled -Dwerror=true -Dcuda=disabled \
        -Disa="$best_isa"
    build clang tests/opweave-check
    check_in_halves "$builds/clang/tests/opweave-check" --light
}

# It needs 5 GB of memory.
step_large() {
    configure_native
    build native tests/large/large-check
    "$builds/native/tests/large/large-check"
}

step_sanitized() {
    configure sanitized "${with_asan[@]}" -Dcriterion=enabled "${sanitized_targets[@]}"
    build sanitized
    "${under_asan[@]}" meson test -C "$builds/sanitized" --no-rebuild --print-errorlogs \
        --timeout-multiplier 5
    ((${#light[@]})) || check_in_halves "${under_asan[@]}" \
        "$builds/sanitized/tests/shim/opweave-check-shim" --cuda --once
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
    need_apt cmake git make python3-dev qemu-user
    need_python numpy
    pytest -q tests/build
}

# The sdist is made of the files that git has committed.
step_package() {
    need_apt git python3-dev
    need_python packaging torch
    pytest -q tests/python/install
}

# The AVX-512 kernels on any processor, through SIMDe. Where the processor has AVX-512, the native
# step has run them all as they are.
step_avx512() {
    need_apt libsimde-dev
    local slim=("-Dops=median.dim,masked_median,topk,sum,mm,_softmax,nonzero"
        "-Ddtypes=bool,bfloat16,float32" -Dsmall=disabled)
    ((${#light[@]})) || slim=()
    configure avx512 -Dtests=true -Dcriterion=disabled -Dcuda=disabled -Demulate_avx512=true \
        "${slim[@]}"
    build avx512 tests/opweave-check tests/simd/simd_check_avx512
    meson test -C "$builds/avx512" --no-rebuild --print-errorlogs --suite simd
    check_in_halves "$builds/avx512/tests/opweave-check" "${light[@]}"
}

# On AArch64 the native step has run the NEON kernels already.
step_neon() {
    [[ $(uname -m) == x86_64 ]] || return 0
    need_apt gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    pytest -q tests/codegen/test_abi.py # now with the compiler that one of its tests needs
    local slim=()
    ((${#light[@]} == 0)) || slim=("-Dops=$(sampled_operators | paste -sd,)")
    configure neon --cross-file build-aux/aarch64.ini -Dtests=true -Dwerror=true \
        -Dcriterion=disabled -Dcuda=disabled -Disa=neon "${slim[@]}"
    build neon
    meson test -C "$builds/neon" --no-rebuild --print-errorlogs --suite simd
    OPWEAVE_ISA=neon check_in_halves qemu-aarch64 -L /usr/aarch64-linux-gnu \
        "$builds/neon/tests/opweave-check" "${light[@]}"
}

need_test_tools
run_steps "$usual" "$@"
