"""The cases of kernel_times.py: a covering set of operations, sizes, types and layouts.

A request is `OPERATION OPERAND...`, and an operand is `TYPE:SHAPE:LAYOUT`. Its memory holds, over
and over, the PERIOD values (i + 1000 n)³ mod PERIOD / (PERIOD - 1), where n is its place among the
operands, from 1. Integers are that times their count less one, rounded down. The layouts are:

    c   c order
    t   the transpose of a matrix in c order
    s   every second column of a matrix in c order

The answer is the width of the result's type in bytes, its number of elements, and some of them:
all, or those at i * (count - 1) / (SAMPLES - 1) in c order, rounded down.
"""

import math
from dataclasses import dataclass

from comparison import Workload

PERIOD = 65537
SAMPLES = 1000
WIDTHS = {"float16": 2, "bfloat16": 2, "float32": 4, "float64": 8, "int32": 4}


@dataclass(frozen=True)
class Operand:
    dtype: str
    shape: tuple[int, ...]
    layout: str

    @classmethod
    def parse(cls, text: str) -> "Operand":
        dtype, shape, layout = text.split(":")
        return cls(dtype, tuple(map(int, shape.split("x"))), layout)

    @property
    def span(self) -> int:
        """The elements of its memory."""
        return math.prod(self.shape) * (2 if self.layout == "s" else 1)


# Each with its request, in which {x} is a matrix in the case's layout and {y} one in c order.
KERNELS = {
    "copy": "copy {y} {x}",
    "fill": "fill {x}",
    "add": "add {x} {y}",
    "add in place": "add_in_place {x} {y}",
    "add a row": "add {x} {dtype}:1x{columns}:c",
    "add a column": "add {x} {dtype}:{rows}x1:c",
    "compare": "greater {x} {y}",
    "tanh": "tanh {x}",
    "six-op chain": "chain {x} {y}",
    "six-op chain in place": "chain_in_place {x} {y}",
    "cast": "cast_{other_dtype} {x}",
    "mean": "mean {x}",
    "sum axis 0": "sum_0 {x}",
    "sum axis 1": "sum_1 {x}",
    "variance axis 1": "variance_1 {x}",
    "argmax axis 0": "argmax_0 {x}",
    "argmax axis 1": "argmax_1 {x}",
    "softmax": "softmax {x}",
    "cumsum axis 0": "cumsum_0 {x}",
    "cumsum axis 1": "cumsum_1 {x}",
    "sort axis 1": "sort_1 {x}",
    "gather rows": "gather {x} int32:{rows}:c",
    "concat axis 1": "concat_1 {x} {y}",
    "random uniform": "uniform {x}",
    "random normal": "normal {x}",
    "Adam": "adam {x} {y} {y}",
    "RMSProp": "rmsprop {x} {y}",
}
# The operations whose result is their first operand, with how many operands they read and write.
IN_PLACE = {"copy": 0, "fill": 0, "uniform": 0, "normal": 0}
IN_PLACE |= {"add_in_place": 1, "chain_in_place": 1, "rmsprop": 2, "adam": 3}
RANDOM = ("uniform", "normal")

MEMORY_BOUND = ["add", "cast", "sum axis 0", "sum axis 1", "cumsum axis 0", "cumsum axis 1"]
MEMORY_BOUND += ["gather rows"]
SMALL = ["add", "add in place", "add a row", "tanh", "six-op chain", "cast", "mean", "sum axis 0"]
SMALL += ["argmax axis 1", "softmax", "cumsum axis 1", "sort axis 1", "gather rows"]
SMALL += ["random uniform", "Adam"]
OTHER_FLOATS = ("float16", "bfloat16", "float64")
LAYOUT_NAMES = {"c": "", "t": "transposed", "s": "strided"}


def name_of(kernel: str, size: str, dtype: str, layout: str) -> str:
    parts = [kernel, size.replace("x", " × "), dtype.replace("float32", ""), LAYOUT_NAMES[layout]]
    return ", ".join(filter(None, parts))


def on_matrix(
    kernels: list[str], rows: int, columns: int, dtype: str = "float32", layout: str = "c"
) -> list[Workload]:
    size = f"{rows}x{columns}"
    fields = {
        "x": f"{dtype}:{size}:{layout}",
        "y": f"{dtype}:{size}:c",
        "dtype": dtype,
        "other_dtype": "float16" if dtype == "float32" else "float32",
        "rows": rows,
        "columns": columns,
    }
    return [
        Workload(
            name_of(kernel, size, dtype, layout),
            KERNELS[kernel].format(**fields),
            norms_only=KERNELS[kernel].startswith(RANDOM),
        )
        for kernel in kernels
    ]


def on_pair(
    operation: str, first: str, second: str, dtype: str = "float32", layout: str = "c"
) -> Workload:
    name = name_of(operation, f"{first} by {second}", dtype, layout)
    return Workload(name, f"{operation} {dtype}:{first}:{layout} {dtype}:{second}:c")


def warm_up_cases() -> list[Workload]:
    """Large cases make too few calls for a JVM to compile them."""
    return [*on_matrix(list(KERNELS), 4, 4), on_pair("matmul", "4x4", "4x4")]


def large_cases(side: int) -> list[Workload]:
    return [
        *on_matrix(list(KERNELS), side, side),
        *on_matrix(["copy", "add"], side, side, layout="t"),
        *on_matrix(MEMORY_BOUND, side, side, layout="s"),
        *on_matrix([*MEMORY_BOUND, "softmax"], side - 1, side + 3),
        *(case for dtype in OTHER_FLOATS for case in on_matrix(MEMORY_BOUND, side, side, dtype)),
    ]


def cpu_cases() -> list[Workload]:
    return [
        *on_matrix(SMALL, 4, 4),
        *on_matrix(["add"], 4, 4, layout="t"),
        on_pair("matmul", "4x4", "4x4"),
        *on_matrix(list(KERNELS), 256, 256),
        *on_matrix(["add"], 255, 259, layout="t"),
        *on_matrix(["add", "sum axis 1"], 255, 259, layout="s"),
        *(case for dtype in OTHER_FLOATS for case in on_matrix(["tanh"], 255, 259, dtype)),
        *large_cases(2048),
        *on_matrix(["add a row", "sum axis 1", "softmax"], 400000, 10),
        *on_matrix(["add", "sum axis 0"], 4096, 4096),
        *(on_pair("matmul", "256x256", "256x256", dtype) for dtype in ("float32", *OTHER_FLOATS)),
        on_pair("matmul", "1024x1024", "1024x1024"),
        on_pair("matmul", "1023x515", "515x1021", layout="t"),
        on_pair("matmul", "16x2048", "2048x2048"),
        on_pair("matmul", "2048x2048", "2048x1"),
        on_pair("matmul", "64x128x64", "64x64x128"),
        on_pair("dilation2d", "4x64x64x64", "3x3x64"),
    ]


def gpu_cases() -> list[Workload]:
    return [
        *large_cases(8192),
        on_pair("matmul", "8192x8192", "8192x8192"),
        on_pair("matmul", "64x8192", "8192x8192"),
        on_pair("matmul", "256x512x64", "256x64x512"),
        on_pair("dilation2d", "32x128x128x64", "3x3x64"),
    ]
