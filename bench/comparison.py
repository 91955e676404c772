"""Times workloads on nd4c and on stock nd4j-native, checks that they agree, and lists the ratios.

The contenders answer these requests:

    prepare WORKLOAD   make its inputs, run it once, and answer a checksum of each result
    time SECONDS       repeat it for that long, and answer the microseconds for a call
"""

import argparse
import math
import re
import statistics
import sys
from dataclasses import dataclass

from contenders import (
    ND4C_JARS,
    STOCK_JARS,
    Contender,
    NoAnswerError,
    apply_options,
    java_command,
    option_parser,
)

ROUNDS = 3
ROUND_SECONDS = 0.02
ENOUGH_MICROSECONDS = 200e3  # A call this long is timed once.
TOLERANCE = 2e-3  # Of a result's norm. Stock adds millions of float32 values in float32.
NORM_TOLERANCE = 2e-2


@dataclass(frozen=True)
class Workload:
    name: str
    request: str
    norms_only: bool = False  # The results are random, or are factors that are not unique.
    stock_fault: str = ""  # Why stock's results are not the right ones.


@dataclass(frozen=True)
class Timing:
    workload: Workload
    ours: float
    stock: float

    @property
    def gain(self) -> float:
        return self.stock / self.ours


def parse_options(command: str, description: str) -> argparse.Namespace:
    parser = option_parser(command, description)
    parser.add_argument("--filter", type=re.compile, default="", help="found in the names to run")
    parser.add_argument(
        "--clock",
        choices=["wall", "cpu"],
        default="wall",
        help="cpu is the calling thread's time, for a busy machine",
    )
    parser.add_argument("--patience", type=float, default=30, help="seconds to wait for an answer")
    options = parser.parse_args()
    if options.clock == "cpu" and (options.threads > 1 or options.device != "cpu"):
        parser.error("--clock cpu needs --threads 1 and --device cpu")
    return options


def results_agree(ours: str, stock: str, norms_only: bool) -> bool:
    """Compares two checksums, which bench.Checksum describes."""
    our_form, our_norm, our_sum = ours.split("/")
    stock_form, stock_norm, stock_sum = stock.split("/")
    if our_form != stock_form:
        return False
    if norms_only:
        return math.isclose(float(our_norm), float(stock_norm), rel_tol=NORM_TOLERANCE)
    return abs(float(our_sum) - float(stock_sum)) <= TOLERANCE * float(stock_norm)


class Comparison:
    def __init__(self, java_class: str, options: argparse.Namespace) -> None:
        apply_options(options)
        self.options = options
        self.timings: list[Timing] = []
        self.stock_failures: list[str] = []
        self.our_failures: list[str] = []
        arguments = ["-XX:+SuppressFatalErrorMessage", java_class, options.clock]
        self.ours = Contender("nd4c", java_command(ND4C_JARS, *arguments), options.patience)
        self.stock = Contender("stock", java_command(STOCK_JARS, *arguments), options.patience)

    def warm_up(self, workload: Workload, seconds: float) -> None:
        """Lets the JVMs compile the workload's code. `measure` reports any failure."""
        for contender in (self.ours, self.stock):
            try:
                contender.ask(f"prepare {workload.request}")
                contender.ask(f"time {seconds}")
            except NoAnswerError:
                continue

    def measure(self, workload: Workload) -> None:
        show_progress(workload.name)
        checksums = []
        times: dict[Contender, list[float]] = {self.ours: [], self.stock: []}
        try:
            for contender in times:
                checksums.append(contender.ask(f"prepare {workload.request}").split())
            for _ in range(ROUNDS):
                for contender, rounds in times.items():
                    if sum(rounds) < ENOUGH_MICROSECONDS:
                        rounds.append(float(contender.ask(f"time {ROUND_SECONDS}")))
        except NoAnswerError as error:
            failures = self.our_failures if contender is self.ours else self.stock_failures
            failures.append(f"{workload.name}: {error}")
            return
        ours, stock = checksums
        agree = len(ours) == len(stock) and all(
            results_agree(a, b, workload.norms_only) for a, b in zip(ours, stock, strict=True)
        )
        if agree or workload.stock_fault:
            self.timings.append(Timing(workload, min(times[self.ours]), min(times[self.stock])))
        else:
            self.our_failures.append(f"{workload.name}: nd4c gave {ours}, and stock {stock}")

    def finish(self) -> None:
        """Prints the table, and exits with status 1 if nd4c failed or gave other results."""
        show_progress("")
        self.ours.stop()
        self.stock.stop()
        width = max((len(timing.workload.name) for timing in self.timings), default=0)
        row = f"{{:<{width}}} {{:>12}} {{:>12}} {{:>12}}  {{}}"
        print(row.format("", "nd4c µs", "stock µs", "nd4c's gain", "").rstrip())
        for timing in sorted(self.timings, key=lambda timing: timing.gain):
            figures = f"{timing.ours:,.2f}", f"{timing.stock:,.2f}", f"{timing.gain:,.2f}x"
            fault = timing.workload.stock_fault
            note = f"not compared: {fault}" if fault else ""
            print(row.format(timing.workload.name, *figures, note).rstrip())
        print_list("Not timed, as stock failed", self.stock_failures)
        print_list("FAILED", self.our_failures)
        gains = [timing.gain for timing in self.timings]
        if gains:
            print(
                f"\n{len(gains)} timed on {self.options.device} with --threads "
                f"{self.options.threads} --clock {self.options.clock}: "
                f"{sum(gain < 1 for gain in gains)} slower than stock, "
                f"geometric mean of the gains {statistics.geometric_mean(gains):.2f}x"
            )
        else:
            sys.exit("Nothing was timed")
        sys.exit(1 if self.our_failures else 0)


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:<60}\r", end="", file=sys.stderr, flush=True)


def print_list(heading: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{heading}:", *lines, sep="\n  ")
