#!/usr/bin/env bash
# Compiles the CUDA backend with nvcc, checks its machine code, and checks that it loads anywhere.
# An argument names the architectures, as in ./dev nvcc 90, and a second the only dtypes.
source "$(dirname "$0")/common.sh"

need_test_tools
command -v nvcc >/dev/null || need_python nvcc
need_python disassembler
PATH+=:$(python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')/nvidia/cu13/bin

slim=() rules=()
if [[ ${2-} ]]; then
    slim=("-Ddtypes=$2" -Dsmall=disabled)
    rules=(tests/cuda/hot_kernels/*.yaml) # which may then match no kernel
fi

# The CPU kernels and the checks have the flags of the tests' build, and come from ccache.
configure nvcc -Dtests=true -Dcriterion=disabled -Dwerror=true -Dcuda=enabled \
    -Disa="$best_isa" -Dgpu_architectures="${1:-75,80,90}" "${slim[@]}"
folder=$builds/nvcc

# ptxas reports only on what it compiles, so its objects are always made afresh.
find "$folder" -name '*.cu.o' -delete
if ! NVCC_APPEND_FLAGS=--resource-usage build nvcc tests/opweave-check tests/cuda/cuda-check \
    >"$folder/nvcc.log"; then
    grep -v -E '^ptxas info|bytes stack frame' "$folder/nvcc.log" >&2
    die "the CUDA build failed"
fi

say "Registers and spills"
c++filt <"$folder/nvcc.log" | python scripts/spills.py

say "The machine code of the hot kernels"
python scripts/machine_code.py "$folder" "${rules[@]}"

say "The example of an outside registry, with a slim Opweave as its subproject"
example=$builds/nvcc-example
rm -rf "$example"
mkdir -p "$example/subprojects"
cp -r examples/sliding_median/{meson.build,ops.yaml,kernels,despike.c} "$example"
ln -s "$PWD" "$example/subprojects/opweave"
meson setup "$example/build" "$example" --force-fallback-for=opweave -Dwerror=true \
    -Dopweave:cuda=enabled -Dopweave:ops=view -Dopweave:gpu_architectures="${1:-75,80,90}"
ninja -C "$example/build" -j "$(nproc)" despike
nm "$example/build/generated/libsmooth.so" | grep ' ow_kernel_sliding_median_cuda' ||
    die "the example has no CUDA kernel"
"$example/build/despike"

say "The kit's pointwise functions"
python codegen/run.py generate tests/build/outside_two/ops.yaml --prefix=two --targets=cuda \
    --output="$example/two"
nvcc -std=c++17 -arch=sm_90 -Werror=all-warnings -DOW_TARGET=cuda -I. -Ikit/include \
    -Iruntime/include -I"$folder/generated" -Itests/build/outside_two \
    -c "$example/two/maps_reals_float32.cu" -o "$example/two/float32.o"

say "What the library needs and exports"
needed=$(objdump -p "$folder/libopweave.so" | awk '$1 == "NEEDED" {print $2}')
echo "$needed"
! grep -v -E '^(libc|libm|ld-linux.*)\.so' <<<"$needed" || die "it needs more than libc and libm"
! nm --dynamic --defined-only "$folder/libopweave.so" | grep -v ' ow_' ||
    die "it exports more than ow_*"

say "With every card hidden, it serves the CPU and refuses CUDA"
export CUDA_VISIBLE_DEVICES=
"$folder/tests/opweave-check" --light kthvalue
! refusal=$("$folder/tests/opweave-check" --cuda 2>&1) || die "it found a card"
grep -o 'cuda:0 is not available.*' <<<"$refusal" || die "the refusal is not clear: $refusal"
