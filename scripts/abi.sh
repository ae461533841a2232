#!/usr/bin/env bash
# Rewrites tests/abi.txt, the baseline of the C interface, and lists what that gives up.
source "$(dirname "$0")/common.sh"

need_test_tools
configure_native
build native opweave-libraries
python scripts/abi.py "$builds/native" --update
