#!/usr/bin/env bash
# Rewrites docs/operators.md and ops.schema.json from ops.yaml.
source "$(dirname "$0")/common.sh"

need_python build
python codegen/run.py generate ops.yaml --output "$builds/docs"
cp "$builds/docs/operators.md" docs/operators.md
python codegen/run.py schema >"$builds/docs/ops.schema.json"
cp "$builds/docs/ops.schema.json" ops.schema.json
