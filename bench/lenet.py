"""Times one LeNet training step on nd4c, stock nd4j-native and PyTorch, side by side.

The contenders answer these requests:

    time SECONDS      train that long, read a parameter, and answer the milliseconds for a step
    accuracy EPOCHS   train a new seeded network, and answer its test accuracy in percent
"""

import argparse
import importlib.util
import statistics
import sys
from pathlib import Path

from contenders import (
    ND4C_JARS,
    ROOT,
    STOCK_JARS,
    Contender,
    NoAnswerError,
    apply_options,
    java_command,
    option_parser,
)

BATCH_SIZE = 64
ROUND_SECONDS = 1


class Trainer(Contender):
    def __init__(self, name: str, command: list[str], reports_accuracy: bool) -> None:
        super().__init__(name, command)
        self.reports_accuracy = reports_accuracy
        self.accuracy: float | None = None
        self.timings: list[float] = []


def dl4j_contender(name: str, backend: Path, data: Path) -> Trainer:
    command = java_command(backend, "bench.LeNetContender", str(data))
    return Trainer(name, command, reports_accuracy=True)


def start_contenders(data: Path, device: str) -> list[Trainer]:
    contenders = [dl4j_contender(f"nd4c ({device})", ND4C_JARS, data)]
    if STOCK_JARS.is_dir():
        contenders.append(dl4j_contender("nd4j-native (cpu)", STOCK_JARS, data))
    else:
        print("nd4j-native is left out: its jars are not here", file=sys.stderr)
    if importlib.util.find_spec("torch"):
        command = [sys.executable, str(ROOT / "bench/lenet_torch.py"), str(data), device]
        contenders.append(Trainer(f"PyTorch ({device})", command, reports_accuracy=False))
    else:
        print(f"PyTorch is left out: {sys.executable} has no torch", file=sys.stderr)
    return contenders


def print_table(contenders: list[Trainer]) -> None:
    row = "{:<18} {:>8} {:>16} {:>9} {:>12} {:>9}"
    print(row.format("", "ms/step", "least to most", "images/s", "nd4c's gain", "accuracy"))
    ours = statistics.median(contenders[0].timings)
    for contender in contenders:
        median = statistics.median(contender.timings)
        print(
            row.format(
                contender.name,
                f"{median:.2f}",
                f"{min(contender.timings):.2f} to {max(contender.timings):.2f}",
                f"{BATCH_SIZE * 1e3 / median:,.0f}",
                f"{median / ours:.2f}x",
                "" if contender.accuracy is None else f"{contender.accuracy:.1f}%",
            )
        )


def parse_options() -> argparse.Namespace:
    parser = option_parser("lenet", __doc__)
    parser.add_argument("--data", type=Path, default=ROOT / "examples/data", help="IDX folder")
    parser.add_argument("--epochs", type=int, default=3, help="before the accuracy; 0 skips it")
    parser.add_argument("--warm-up", type=float, default=8, help="seconds for each contender")
    parser.add_argument("--rounds", type=int, default=9, help="timings of one second each")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"--data: {options.data} is not a folder")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    apply_options(options)
    contenders = start_contenders(options.data, options.device)
    for contender in contenders:
        print(f"Warming up {contender.name}", file=sys.stderr)
        if contender.reports_accuracy and options.epochs > 0:
            contender.accuracy = float(contender.ask(f"accuracy {options.epochs}"))
        contender.ask(f"time {options.warm_up}")
    for _ in range(options.rounds):
        for contender in contenders:
            contender.timings.append(float(contender.ask(f"time {ROUND_SECONDS}")))
    for contender in contenders:
        contender.stop()

    print(
        f"LeNet, batch {BATCH_SIZE}, Adam, {options.threads} threads: "
        f"median of {options.rounds} rounds, accuracy after {options.epochs} epochs"
    )
    print_table(contenders)


if __name__ == "__main__":
    try:
        main()
    except NoAnswerError as error:
        sys.exit(str(error))
