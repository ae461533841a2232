"""Trains a small convolutional network and a transformer layer with Adam, on PyTorch and then with
every ATen call served by Opweave, and prints their losses side by side."""

import copy

import opweave.torch
import torch
from torch import Tensor, nn

CLASSES = 4
Task = tuple[nn.Module, Tensor, Tensor]  # a model, its inputs and their labels


def convolutional_task() -> Task:
    model = nn.Sequential(
        nn.Conv2d(3, 8, 3, padding=1, bias=False),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(8, 16, 3, groups=2),
        nn.GroupNorm(4, 16),
        nn.SiLU(),
        nn.AdaptiveAvgPool2d(2),
        nn.Flatten(),
        nn.Linear(64, CLASSES),
    )
    return model, torch.randn(32, 3, 16, 16), torch.randint(CLASSES, (32,))


def transformer_task() -> Task:
    model = nn.Sequential(
        nn.Embedding(50, 32),
        nn.TransformerEncoderLayer(32, 4, 64, dropout=0, activation="gelu", batch_first=True),
        nn.Flatten(),
        nn.Linear(12 * 32, CLASSES),
    )
    return model, torch.randint(50, (32, 12)), torch.randint(CLASSES, (32,))


def train(task: Task, steps: int = 20, foreach: bool = True) -> list[float]:
    """The loss before each step. The task's own model is left as it is."""
    model, inputs, labels = copy.deepcopy(task)
    optimiser = torch.optim.Adam(model.parameters(), lr=3e-3, foreach=foreach)
    losses = []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def main() -> None:
    torch.manual_seed(0)
    for name, task in (("Convolutions", convolutional_task()), ("Transformer", transformer_task())):
        theirs = train(task)
        with opweave.torch.exclusive():
            ours = train(task)
        print(f"{name:12}  PyTorch   Opweave")
        for step in (0, 9, 19):
            print(f"  step {step + 1:2}     {theirs[step]:.6f}  {ours[step]:.6f}")


if __name__ == "__main__":
    main()
