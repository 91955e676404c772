"""Measures the least time that the machine needs for a kernel case, by bandwidth or FMA peak."""

import math
import subprocess
from collections import defaultdict

from comparison import Comparison, Schedule, Timing, Workload
from contenders import BUILD, STOCK, Contender
from kernel_cases import IN_PLACE, RANDOM, WIDTHS, Operand
from tables import figure

LEAST_BYTES = 1 << 16  # Below this, a call's time is all overhead.
COPY_COLUMNS = 1024
ARITHMETIC_BOUND = ("matmul", "dilation2d", "sort_1", *RANDOM)


def fma_peak(threads: int) -> float:
    """The float32 operations in a microsecond, with one process on each core."""
    command = [BUILD / "bin/nd4c-bench-peak"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(threads)]
    return sum(float(process.communicate()[0]) for process in processes)


class Limits:
    def __init__(self, contenders: list[Contender], device: str, threads: int) -> None:
        copiers = [contender for contender in contenders if contender.name != STOCK]
        self.copies = Comparison(copiers, Schedule(warm_up=0.01), reference="")
        self.peak = fma_peak(threads) if device == "cpu" else None
        self.bandwidths: dict[int, float] = {}

    def bandwidth(self, touched: int) -> float:
        """The bytes in a microsecond of the fastest copy that touches as much memory."""
        rows = round(2 ** (round(4 * math.log2(touched / (8 * COPY_COLUMNS))) / 4))
        moved = 8 * COPY_COLUMNS * rows
        if moved not in self.bandwidths:
            operand = f"float32:{rows}x{COPY_COLUMNS}:c"
            self.copies.measure(Workload("copy for the limit", f"copy {operand} {operand}"))
            self.bandwidths[moved] = moved / min(self.copies.timings.pop().microseconds.values())
        return self.bandwidths[moved]

    def of(self, timing: Timing) -> float | None:
        operation, *texts = timing.workload.request.split()
        operands = [Operand.parse(text) for text in texts]
        sizes = [operand.span * WIDTHS[operand.dtype] for operand in operands]
        touched = sum(sizes)
        if operation not in IN_PLACE:
            touched += math.prod(map(int, timing.expected.split()[:2]))
        if touched < LEAST_BYTES or (operation in ARITHMETIC_BOUND and not self.peak):
            return None
        least = (touched + sum(sizes[: IN_PLACE.get(operation, 0)])) / self.bandwidth(touched)
        if operation == "matmul" and self.peak:
            first, second = operands
            rate = self.peak / 2 if first.dtype == "float64" else self.peak
            return max(least, 2 * first.span * second.shape[-1] / rate)
        return least

    def rows(self) -> list[dict[str, str]]:
        """The bandwidths are the best for each power of two."""
        best: dict[int, float] = defaultdict(float)
        for moved, bandwidth in sorted(self.bandwidths.items()):
            power = 1 << (moved.bit_length() - 1)
            best[power] = max(best[power], bandwidth)
        rows = [
            {"limit": f"copy over {power / 2**20:g} MiB", "GB/s": figure(bandwidth, 1e3)}
            for power, bandwidth in best.items()
        ]
        peak = {"limit": "float32 FMA peak", "GFLOP/s": figure(self.peak, 1e3)}
        return [*rows, peak] if self.peak else rows
