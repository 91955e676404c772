"""Measures the time to the first result, and the peak resident size of training runs."""

import argparse
import re
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from comparison import show_progress
from contenders import ND4C, STOCK, Contender, backends, java_command
from models import workload_of
from tables import figure

STARTS = 5
TRAINING_STEPS = {"wide MLP": 50, "LeNet": 20, "ResNet-50": 2}
START_SECONDS = 0.3
MEMORY_GAIN = 2


def seconds_to_first_result(jars: Path) -> float:
    """The best of several starts, so the libraries have been unpacked."""
    times = []
    for _ in range(STARTS):
        start = time.perf_counter()
        command = java_command(jars, "bench.FirstResult")
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            line = process.stdout.readline()
            times.append(time.perf_counter() - start)
        if line != "2.0\n":
            raise RuntimeError(f"With {jars}, the first result is {line!r} and not 2.0")
    return min(times)


def peak_mebibytes(model: str, device: str, jars: Path) -> float:
    trainer = Contender(jars.name, java_command(jars, "bench.ModelContender", "wall"))
    trainer.ask(f"steps {TRAINING_STEPS[model]} {workload_of('train', model, device).request}")
    status = Path(f"/proc/{trainer.process.pid}/status").read_text()
    trainer.stop()
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) / 1024


def rows(options: argparse.Namespace) -> list[dict[str, str]]:
    measures: dict[str, Callable[[Path], float]] = {"first result, s": seconds_to_first_result}
    if options.device == "cpu":
        measures |= {
            f"{steps} steps of {model}, peak MiB": partial(peak_mebibytes, model, options.device)
            for model, steps in TRAINING_STEPS.items()
        }
    table = []
    for case in filter(options.filter.search, measures):
        show_progress(case)
        values = [(name, measures[case](jars)) for name, jars in backends(options)]
        ours = values[0][1]
        stock = min((value for name, value in values if name == STOCK), default=0)
        timed = measures[case] is seconds_to_first_result
        met = ours <= START_SECONDS if timed else MEMORY_GAIN * ours <= stock
        row = {"case": case, ND4C: figure(ours), STOCK: figure(stock)}
        row |= {f"over {STOCK}": figure(stock, ours), "missed": "yes" if stock and not met else ""}
        table.append(row)
    return table
