"""Times one LeNet training step on nd4c, stock nd4j-native and PyTorch, side by side.

Each contender is a child process that stays alive, and they take turns, so that a busy moment on
the machine falls on all alike. A child reads requests, one a line, and prints `answer NUMBER`:

    time SECONDS      train that long, read a parameter, and answer the milliseconds for a step
    accuracy EPOCHS   train a new seeded network, and answer its test accuracy in percent
"""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "blasbuild"
BATCH_SIZE = 64
ROUND_SECONDS = 1


class Contender:
    def __init__(self, name: str, command: list[str], reports_accuracy: bool) -> None:
        self.name = name
        self.reports_accuracy = reports_accuracy
        self.accuracy: float | None = None
        self.timings: list[float] = []
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, request: str) -> float:
        assert self.process.stdin and self.process.stdout
        print(request, file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            if line.startswith("answer "):
                return float(line.removeprefix("answer "))
            print(line, end="", file=sys.stderr)
        sys.exit(f"{self.name} ended with status {self.process.wait()}")


def dl4j_contender(name: str, backend: Path, data: Path) -> Contender:
    class_path = [BUILD / "classes", *sorted(BUILD.glob("dl4j/*")), *sorted(backend.iterdir())]
    command = [
        "java",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        f"--class-path={os.pathsep.join(map(str, class_path))}",
        "bench.LeNetContender",
        str(data),
    ]
    return Contender(name, command, reports_accuracy=True)


def start_contenders(data: Path, device: str) -> list[Contender]:
    os.environ["ND4C_DEVICE"] = device
    contenders = [dl4j_contender(f"nd4c ({device})", BUILD / "jvm", data)]
    if (BUILD / "stock").is_dir():
        contenders.append(dl4j_contender("nd4j-native (cpu)", BUILD / "stock", data))
    else:
        print("nd4j-native is left out: its jars are not here", file=sys.stderr)
    if importlib.util.find_spec("torch"):
        command = [sys.executable, str(ROOT / "bench/lenet_torch.py"), str(data), device]
        contenders.append(Contender(f"PyTorch ({device})", command, reports_accuracy=False))
    else:
        print(f"PyTorch is left out: {sys.executable} has no torch", file=sys.stderr)
    return contenders


def limit_threads(count: int) -> None:
    """Gives every child the same cores, whichever thread pool it uses."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = str(count)


def print_table(contenders: list[Contender]) -> None:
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
    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(
        prog="bench/run lenet",
        description=__doc__.splitlines()[0],
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--data", type=Path, default=ROOT / "examples/data", help="IDX folder")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="where to train")
    parser.add_argument("--threads", type=int, default=cores, help="for each contender")
    parser.add_argument("--epochs", type=int, default=3, help="before the accuracy; 0 skips it")
    parser.add_argument("--warm-up", type=float, default=8, help="seconds for each contender")
    parser.add_argument("--rounds", type=int, default=9, help="timings of one second each")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"--data: {options.data} is not a folder")
    if not 1 <= options.threads <= cores:
        parser.error(f"--threads must be from 1 to {cores}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    limit_threads(options.threads)
    contenders = start_contenders(options.data, options.device)
    for contender in contenders:
        print(f"Warming up {contender.name}", file=sys.stderr)
        if contender.reports_accuracy and options.epochs > 0:
            contender.accuracy = contender.ask(f"accuracy {options.epochs}")
        contender.ask(f"time {options.warm_up}")
    for _ in range(options.rounds):
        for contender in contenders:
            contender.timings.append(contender.ask(f"time {ROUND_SECONDS}"))
    for contender in contenders:
        contender.process.communicate()

    print(
        f"LeNet, batch {BATCH_SIZE}, Adam, {options.threads} threads: "
        f"median of {options.rounds} rounds, accuracy after {options.epochs} epochs"
    )
    print_table(contenders)


if __name__ == "__main__":
    main()
