#!/usr/bin/env bash
# Fuzzes a target, calls, dlpack or registry, for so many seconds: ./dev fuzz calls 600
source "$(dirname "$0")/common.sh"

[[ ${1-} =~ ^(calls|dlpack|registry)$ && ${2-} =~ ^[1-9][0-9]*$ ]] ||
    die "usage: ./dev fuzz calls|dlpack|registry SECONDS [OPTION...]"
target=$1 seconds=$2
shift 2

# Whole rounds of the generator's properties, each on new examples. The options are pytest's.
if [[ $target == registry ]]; then
    need_python build test
    for ((end = SECONDS + seconds; SECONDS < end; )); do
        pytest -q tests/codegen -m hypothesis --hypothesis-profile=unseeded "$@"
    done
    exit
fi

isa=portable
! grep -q -w avx2 /proc/cpuinfo || isa=avx2
! grep -q -w asimd /proc/cpuinfo || isa=neon

# A target's bytes are choices and not values, so tracing comparisons would only slow it down.
# Unrolled, the sorting networks would take minutes to instrument.
c_args=(-O1 -g1 -fno-sanitize-recover=all -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp
    -mllvm -pragma-unroll-threshold=0 -Wno-pass-failed)
need_build_tools
need_apt clang libclang-rt-dev llvm
CC=clang configure fuzz -Dtests=true -Dcriterion=disabled -Dcuda=disabled -Ddefault_library=static \
    -Disa="$isa" -Db_sanitize=address,undefined -Db_lundef=false -Dc_args="${c_args[*]}"
build fuzz "tests/fuzz/fuzz-$target"

# The corpus is kept for the next run, and a failing input is left beside it.
corpus=$builds/corpus/$target
mkdir -p "$corpus"
UBSAN_OPTIONS=print_stacktrace=1 "$builds/fuzz/tests/fuzz/fuzz-$target" -max_total_time="$seconds" \
    -max_len=512 -len_control=0 -entropic=0 -timeout=20 -print_funcs=0 \
    -print_final_stats=1 -artifact_prefix="$corpus-" "$@" "$corpus"
