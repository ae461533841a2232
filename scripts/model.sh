#!/usr/bin/env bash
# Runs pretrained models on Opweave and on PyTorch: all, or language, resnet, vit or whisper.
source "$(dirname "$0")/common.sh"

need_python_package
need_python numpy torch model
case ${1-} in
"")
    python examples/language_model.py
    python examples/pretrained.py
    ;;
resnet | vit | whisper) python examples/pretrained.py "$@" ;;
language) python examples/language_model.py "${@:2}" ;;
*) python examples/language_model.py "$@" ;;
esac
