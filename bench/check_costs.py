"""Measures the share of each model's time that goes to checking calls, with perf and Java 17.

The checks cannot be turned off, so this counts samples in the functions that make them. Some of
those do other work too. One thread runs, so that no idle worker's samples thin the share.
"""

import re
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from comparison import show_progress
from contenders import ND4C, ND4C_JARS, Contender, java_command
from models import workloads
from report import parse_options, publish

MOST_PERCENT = 3
SAMPLED_SECONDS = 2
CHECKS = {
    "arguments": r"check|require|nd_count_names|nd_input_of_|nd_axis|nd_integer_within",
    "bounds": r"nd_array_describe|nd_extent|nd_shape_count|nd_is_unaliased|nd_array_overlaps",
    "closed arrays": r"change_if_open|nd_handle_(borrow|return)|Operands\.\w*[rR]efusal",
    "Winograd's tiles": r"_even\b|peak_of",
}
JVM_OPTIONS = (
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+DumpPerfMapAtExit",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,dev.nd4c.exec.Operands::refusal",
)


def record(request: str, warm_up: float, samples: Path) -> None:
    command = java_command(ND4C_JARS, *JVM_OPTIONS, "bench.ModelContender", "wall")
    contender = Contender(ND4C, command)
    contender.ask(f"prepare {request}")
    contender.ask(f"time {warm_up}")
    pid = str(contender.process.pid)
    with subprocess.Popen(["perf", "record", "--quiet", "--output", samples, "--pid", pid]) as perf:
        contender.ask(f"time {SAMPLED_SECONDS}")
        perf.send_signal(signal.SIGINT)
    contender.stop()


def percents(samples: Path) -> dict[str, float]:
    """Of the calling thread's samples, for each kind of check."""
    command = ["perf", "script", "--input", str(samples), "--comms=java", "--fields=ip,sym,dso"]
    lines = subprocess.check_output(command, text=True, errors="replace").splitlines()
    ours = [line for line in lines if re.search(r"libnd4c|dev\.nd4c\.exec\.Operands\.", line)]
    functions = [line.rpartition(" (")[0] for line in ours]
    if not functions:
        sys.exit("perf has no samples of nd4c. Is kernel.perf_event_paranoid above 2?")
    return {
        kind: 100 * sum(bool(re.search(names, function)) for function in functions) / len(lines)
        for kind, names in CHECKS.items()
    }


def row(case: str, shares: dict[str, float]) -> dict[str, str]:
    cells = {kind: f"{share:.1f}%" for kind, share in shares.items()}
    return {"case": case, **cells, "missed": "yes" if shares["all"] >= MOST_PERCENT else ""}


def main() -> None:
    options = parse_options("checks", __doc__, threads=1)
    shares = {}
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder) / "samples"
        for workload in workloads(options):
            show_progress(workload.name)
            record(workload.request, options.warm_up, samples)
            kinds = percents(samples)
            shares[workload.name] = kinds | {"all": sum(kinds.values())}
    rows = [row(case, shares[case]) for case in sorted(shares, key=lambda x: -shares[x]["all"])]
    if len(rows) > 1:
        columns = [*CHECKS, "all"]
        means = {kind: statistics.mean(each[kind] for each in shares.values()) for kind in columns}
        rows.append(row("mean", means))
    publish("Checks", rows, options)


if __name__ == "__main__":
    main()
