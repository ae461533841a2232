"""The examples' whole models, small and with random weights, so nothing is downloaded."""

import contextlib
import runpy
from pathlib import Path

import opweave.torch
import pytest
import torch
import transformers

EXAMPLES = Path(__file__).parents[2] / "examples"
PRETRAINED = runpy.run_path(str(EXAMPLES / "pretrained.py"))
TRAINING = runpy.run_path(str(EXAMPLES / "training.py"))
ATTENTION = "_scaled_dot_product_flash_attention_for_cpu"


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@contextlib.contextmanager
def running(*operators):
    before = opweave.torch.served()
    yield
    ran = {name.partition(".")[0] for name in opweave.torch.served() - before}
    assert set(operators) <= ran


each_mode = pytest.mark.parametrize("mode", [torch.inference_mode, torch.no_grad])


@each_mode
@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last], ids=str)
def test_resnet(mode, memory_format):
    config = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[16, 32], depths=[2, 1], num_labels=10
    )
    with mode(), running("convolution", "max_pool2d_with_indices"):
        model = transformers.ResNetForImageClassification(config).to(memory_format=memory_format)
        model(torch.randn(4, 3, 32, 32))  # which moves the running statistics
        PRETRAINED["compare"](PRETRAINED["classifier"](model.eval(), 40), 1e-5)


@each_mode
def test_vit(mode):
    config = transformers.ViTConfig(
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=48,
        image_size=32,
        patch_size=8,
        num_labels=10,
        initializer_range=0.3,
    )
    with mode(), running("convolution", "gelu"):
        model = transformers.ViTForImageClassification(config).eval()
        PRETRAINED["compare"](PRETRAINED["classifier"](model, 32), 1e-5)


@each_mode
def test_whisper_from_its_spectrogram_to_its_tokens(mode):
    parts = {"layers": 2, "attention_heads": 2, "ffn_dim": 40}
    config = transformers.WhisperConfig(
        vocab_size=60,
        num_mel_bins=20,
        d_model=24,
        max_source_positions=50,
        decoder_start_token_id=1,
        bos_token_id=1,
        eos_token_id=2,
        pad_token_id=2,
        begin_suppress_tokens=None,
        init_std=0.3,
        **{f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in parts.items()},
    )
    extractor = transformers.WhisperFeatureExtractor(feature_size=20, chunk_length=1)
    with mode(), running("_fft_r2c", "convolution"):
        model = transformers.WhisperForConditionalGeneration(config).eval()
        PRETRAINED["compare"](PRETRAINED["transcriber"](model, extractor, 1))


@pytest.mark.parametrize("foreach", [False, True])
@pytest.mark.parametrize(
    ("task", "backwards"),
    [
        ("convolutional_task", ["convolution_backward", "native_batch_norm_backward"]),
        ("transformer_task", [f"{ATTENTION}_backward", "native_layer_norm_backward"]),
    ],
)
def test_training_reaches_pytorchs_loss(task, backwards, foreach):
    task = TRAINING[task]()
    theirs = TRAINING["train"](task, foreach=foreach)
    assert theirs[-1] < 0.85 * theirs[0]
    step = "_foreach_addcdiv_" if foreach else "addcdiv_"
    with running(*backwards, step), opweave.torch.exclusive():
        ours = TRAINING["train"](task, foreach=foreach)
    assert ours == pytest.approx(theirs, rel=1e-3)
