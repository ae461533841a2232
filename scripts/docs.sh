#!/usr/bin/env bash
# Rewrites docs/operators.md from ops.yaml.
source "$(dirname "$0")/common.sh"

need_python build
python codegen/run.py generate ops.yaml --output "$builds/docs"
cp "$builds/docs/operators.md" docs/operators.md
