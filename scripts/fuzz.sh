#!/usr/bin/env bash
# Runs libFuzzer on a target, calls or dlpack, for so many seconds: ./dev fuzz calls 600
source "$(dirname "$0")/common.sh"

[[ ${1-} =~ ^(calls|dlpack)$ && ${2-} =~ ^[0-9]+$ ]] || die "usage: ./dev fuzz calls|dlpack SECONDS"
need_build_tools
need_apt clang libclang-rt-dev
CC=clang configure fuzz -Dtests=true -Dcriterion=disabled -Dcuda=disabled -Db_lundef=false \
    -Disa=portable -Db_sanitize=address,undefined \
    -Dc_args='-O1 -g1 -fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
build fuzz "tests/fuzz/fuzz-$1"

# The corpus is kept for the next run, and a failing input is left beside it.
corpus=$builds/corpus/$1
mkdir -p "$corpus"
"$builds/fuzz/tests/fuzz/fuzz-$1" -max_total_time="$2" -max_len=512 -len_control=0 -timeout=20 \
    -artifact_prefix="$corpus-" "${@:3}" "$corpus"
