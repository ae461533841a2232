#!/usr/bin/env bash
# Generates and builds the library, then links and runs examples/demo.c.
source "$(dirname "$0")/common.sh"

need_build_tools
configure demo
build demo examples/demo
say "Running examples/demo.c"
"$builds/demo/examples/demo"
