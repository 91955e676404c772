"""Answers the requests of models.py with PyTorch, on the device that is its first argument.

With a second argument, each network goes through torch.compile. Its optimiser does not.
The networks have the layers and optimisers of bench.Networks, LeNet and bench.TransformerBlock.
"""

import sys
from collections.abc import Callable

import torch
from lenet_torch import lenet
from torch import Tensor, nn
from torch_contender import serve

SYMBOLS = 77


class Recurrent(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.LSTM(SYMBOLS, 256, num_layers=2, batch_first=True)
        self.output = nn.Linear(256, SYMBOLS)

    def forward(self, x: Tensor) -> Tensor:
        logits: Tensor = self.output(self.layers(x)[0])
        return logits.flatten(0, 1)


def convolution(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, size, stride, size // 2)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class Block(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            convolution(inputs, width, 1, stride),
            nn.ReLU(inplace=True),
            convolution(width, width, 3, 1),
            nn.ReLU(inplace=True),
            convolution(width, 4 * width, 1, 1),
        )
        self.shortcut = convolution(inputs, 4 * width, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.branch(x) + self.shortcut(x))


def resnet() -> nn.Module:
    layers = [convolution(3, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2)]
    inputs = 64
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            layers.append(Block(inputs, width, 1 if block else 2))
            inputs = 4 * width
    return nn.Sequential(*layers, nn.MaxPool2d(3, 2), nn.Flatten(), nn.Linear(inputs, 1000))


def perceptron(inputs: int, width: int) -> nn.Module:
    hidden = [nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()]
    return nn.Sequential(*hidden, nn.Linear(width, 10))


def transformer() -> nn.Module:
    return nn.TransformerEncoderLayer(256, 4, 1024, dropout=0, batch_first=True)


# Each with the shape of one example.
NETWORKS: dict[str, tuple[Callable[[], nn.Module], tuple[int, ...]]] = {
    "small MLP": (lambda: perceptron(32, 64), (32,)),
    "wide MLP": (lambda: perceptron(784, 1024), (784,)),
    "LeNet": (lenet, (1, 28, 28)),
    "LSTM": (Recurrent, (50, SYMBOLS)),
    "ResNet-50": (resnet, (3, 224, 224)),
    "transformer block": (transformer, (64, 256)),
}


def prepare(request: str, device: str) -> Callable[[], float]:
    """Gives the call to time, which ends by reading a value."""
    mode, batch, name = request.split(" ", 2)
    create, shape = NETWORKS[name]
    torch.manual_seed(123)
    network = create().to(device).train(mode == "train")
    if sys.argv[2:]:
        torch.compiler.reset()
        network = torch.compile(network)
    x = torch.rand(int(batch), *shape, device=device)
    classifies = create is not transformer

    def infer() -> float:
        with torch.inference_mode():
            y = network(x)
            return float((y.softmax(1) if classifies else y).flatten()[0])

    if mode != "train":
        return infer
    optimiser = (
        torch.optim.RMSprop(network.parameters(), 1e-4, 0.96, 1e-3, weight_decay=5e-5)
        if create is resnet
        else torch.optim.Adam(network.parameters(), 1e-3)
    )
    labels = torch.arange(len(network(x)), device=device) % 10 if classifies else 1 - x
    loss = nn.CrossEntropyLoss() if classifies else nn.MSELoss()
    first = next(network.parameters()).detach().view(-1)

    def train() -> float:
        optimiser.zero_grad()
        loss(network(x), labels).backward()
        optimiser.step()
        return float(first[0])

    return train


if __name__ == "__main__":
    serve(lambda request, device: (prepare(request, device), ""))
