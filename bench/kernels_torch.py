"""Runs the cases of kernel_cases.py with eager PyTorch, on the device that is its argument.

It times each in the operands' type, and answers with the result of a run in float64.
"""

import math
from collections.abc import Callable

import torch
from kernel_cases import PERIOD, SAMPLES, Operand
from torch import Tensor
from torch_contender import Call, serve

RATE = 1e-3
EPSILON = 1e-8


def adam(gradient: Tensor, squares: Tensor, mean: Tensor) -> Tensor:
    mean.lerp_(gradient, 0.1)
    squares.mul_(0.999).addcmul_(gradient, gradient, value=0.001)
    torch.div(mean, squares.sqrt().add_(EPSILON), out=gradient)
    return gradient.mul_(RATE * math.sqrt(0.001) / 0.1)


def rmsprop(gradient: Tensor, squares: Tensor) -> Tensor:
    squares.mul_(0.95).addcmul_(gradient, gradient, value=0.05)
    return gradient.div_(squares.sqrt().add_(EPSILON)).mul_(RATE)


def dilation2d(images: Tensor, weights: Tensor) -> Tensor:
    """PyTorch has no such op. This takes the maximum over shifted views, without padding."""
    rows, columns = (images.shape[1 + axis] - weights.shape[axis] + 1 for axis in (0, 1))
    terms = (
        images[:, i : i + rows, j : j + columns] + weights[i, j]
        for i in range(weights.shape[0])
        for j in range(weights.shape[1])
    )
    result = next(terms)
    for term in terms:
        torch.maximum(result, term, out=result)
    return result


OPERATIONS: dict[str, Callable[..., Tensor]] = {
    "copy": Tensor.copy_,
    "fill": lambda x: x.fill_(0.5),
    "add": torch.add,
    "add_in_place": Tensor.add_,
    "greater": torch.gt,
    "tanh": torch.tanh,
    "chain": lambda x, y: x.add(y).mul(0.5).sub(0.25).mul(y).add(0.5).mul(0.25),
    "chain_in_place": lambda x, y: x.add_(y).mul_(0.5).sub_(0.25).mul_(y).add_(0.5).mul_(0.25),
    "cast_float16": Tensor.half,
    "cast_float32": Tensor.float,
    "mean": torch.mean,
    "sum_0": lambda x: x.sum(0),
    "sum_1": lambda x: x.sum(1),
    "variance_1": lambda x: x.var(1),
    "argmax_0": lambda x: x.argmax(0),
    "argmax_1": lambda x: x.argmax(1),
    "softmax": lambda x: x.softmax(1),
    "cumsum_0": lambda x: x.cumsum(0),
    "cumsum_1": lambda x: x.cumsum(1),
    "sort_1": lambda x: x.sort(1).values,
    "gather": lambda x, rows: x.index_select(0, rows),
    "concat_1": lambda x, y: torch.cat((x, y), 1),
    "uniform": Tensor.uniform_,
    "normal": Tensor.normal_,
    "matmul": torch.matmul,
    "dilation2d": dilation2d,
    "adam": adam,
    "rmsprop": rmsprop,
}


def make(operand: Operand, place: int, device: str) -> Tensor:
    period = (torch.arange(PERIOD, device=device) + 1000 * place) ** 3 % PERIOD / (PERIOD - 1)
    if operand.dtype == "int32":
        period *= operand.span - 1
    period = period.to(getattr(torch, operand.dtype))
    memory = period.repeat(operand.span // PERIOD + 1)[: operand.span]
    if operand.layout == "t":
        return memory.view(operand.shape[::-1]).T
    if operand.layout == "s":
        return memory.view(operand.shape[0], -1)[:, ::2]
    return memory.view(operand.shape)


def prepare(request: str, device: str) -> tuple[Call, str]:
    name, *texts = request.split()
    operation = OPERATIONS[name]
    operands = [make(Operand.parse(text), place, device) for place, text in enumerate(texts, 1)]
    torch.manual_seed(119)
    wide = [x.to(torch.float64, copy=True) if x.is_floating_point() else x for x in operands]
    exact = operation(*wide).flatten()
    count = min(len(exact), SAMPLES)
    positions = torch.arange(count, device=device) * (len(exact) - 1) // max(count - 1, 1)
    result = operation(*operands)
    first = (0,) * result.dim()
    numbers = [result.element_size(), result.numel(), *exact[positions].double().tolist()]
    return lambda: operation(*operands)[first].item(), " ".join(map(str, numbers))


if __name__ == "__main__":
    serve(prepare)
