#!/usr/bin/env bash
# Replays PyTorch's own samples on every operator; arguments go to pytest, as in -k median.
source "$(dirname "$0")/common.sh"

need_python_package
need_python test numpy torch bench model
pytest -q --tb=short tests/conformance "$@"
