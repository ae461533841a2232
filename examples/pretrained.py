"""Runs a ResNet, a ViT and Whisper from `transformers` on PyTorch, and then on Opweave.

Opweave serves every ATen call, and must give the same outputs. The picture and the sound are made
up, so the answers mean little: they only have to agree.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import opweave.torch
import torch
from torch import Tensor
from transformers import (
    AutoModelForImageClassification,
    WhisperFeatureExtractor,
    WhisperForConditionalGeneration,
)

Program = Callable[[], dict[str, Tensor]]
SAMPLE_RATE = 16_000


def classifier(model: Any, side: int = 224) -> Program:
    """On a picture of coloured rings."""
    axis = torch.linspace(-1, 1, side)
    radius = torch.hypot(axis[:, None], axis)
    picture = torch.stack([(radius * rings).sin() for rings in (9, 17, 31)])[None]

    def classify() -> dict[str, Tensor]:
        logits = model(picture).logits
        return {"logits": logits, "classes": logits.topk(3).indices}

    return classify


def transcriber(model: Any, extractor: Any, seconds: int = 4) -> Program:
    """On a rising tone. The spectrogram is part of the program."""
    times = torch.arange(seconds * SAMPLE_RATE) / SAMPLE_RATE
    tone = (times * (900 + 700 * times)).sin() * (times * 9).sin().relu()
    noise = torch.randn(len(times), generator=torch.Generator().manual_seed(0))
    sound = (0.4 * tone + 0.02 * noise).numpy()

    def transcribe() -> dict[str, Tensor]:
        features = extractor(sound, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
        output = model.generate(
            features, max_new_tokens=12, return_dict_in_generate=True, output_logits=True
        )
        return {"logits": torch.cat(output.logits), "tokens": output.sequences}

    return transcribe


def compare(program: Program, tolerance: float = 1e-4) -> str:
    """Logits may differ by `tolerance` times the largest, and integers not at all."""
    theirs, their_seconds = timed(program)
    with opweave.torch.exclusive():
        ours, our_seconds = timed(program)
    largest = float(theirs["logits"].abs().max())
    torch.testing.assert_close(ours, theirs, rtol=0, atol=tolerance * largest)
    error = float((ours["logits"] - theirs["logits"]).abs().max())
    return (
        f"logits of up to {largest:.3g} differ by at most {error:.1e}; "
        f"PyTorch {their_seconds * 1e3:.0f} ms, Opweave {our_seconds * 1e3:.0f} ms"
    )


def timed(program: Program) -> tuple[dict[str, Tensor], float]:
    program()  # brings the weights into memory
    started = time.perf_counter()
    return program(), time.perf_counter() - started


def load_classifier(name: str) -> Program:
    return classifier(AutoModelForImageClassification.from_pretrained(name))


def load_transcriber(name: str) -> Program:
    model = WhisperForConditionalGeneration.from_pretrained(name)
    return transcriber(model, WhisperFeatureExtractor.from_pretrained(name))


MODELS = {
    "resnet": ("microsoft/resnet-50", load_classifier),
    "vit": ("google/vit-base-patch16-224", load_classifier),
    "whisper": ("openai/whisper-tiny", load_transcriber),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", nargs="?", choices=MODELS, help="all three by default")
    parser.add_argument("--model", help="another of that kind: its name on the hub, or a folder")
    options = parser.parse_args()
    if options.model and not options.kind:
        parser.error("--model needs its kind: " + ", ".join(MODELS))

    torch.set_num_threads(opweave.max_threads())
    for kind in [options.kind] if options.kind else MODELS:
        default, load = MODELS[kind]
        name = options.model or default
        print(f"{name}: {compare(load(name))}")


if __name__ == "__main__":
    with torch.inference_mode():
        main()
