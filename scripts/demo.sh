#!/usr/bin/env bash
# Generates and builds the library, then links and runs examples/demo.c.
source "$(dirname "$0")/common.sh"

need_build_tools
# Only the operators that it calls, which is a fraction of the whole build.
configure demo -Dcuda=disabled -Dops=median,pad,constant_pad_nd,view,resize_as_,_to_copy
build demo examples/demo
say "Running examples/demo.c"
"$builds/demo/examples/demo"
