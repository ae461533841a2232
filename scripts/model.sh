#!/usr/bin/env bash
# Runs a language model on Opweave and on PyTorch, and compares them; --help has the options.
source "$(dirname "$0")/common.sh"

need_python_package
need_python numpy torch model
exec python examples/language_model.py "$@"
