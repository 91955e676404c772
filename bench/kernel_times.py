"""Times each family of kernels through Java and C, beside nd4j-native, PyTorch and the machine."""

import argparse
import math
import sys

from comparison import Comparison, Schedule, Workload
from contenders import BUILD, C_API, PYTORCH, Contender, java_contenders, torch_contenders
from kernel_cases import Operand, cpu_cases, gpu_cases, warm_up_cases
from limits import Limits
from report import parse_options, publish, publish_timings
from tables import conclude

C_PROGRAM = BUILD / "bin/nd4c-bench-kernels"
PATIENCE_SECONDS = 60
COMPILING_SECONDS = {"cpu": 0.3, "cuda": 0.05}
# Of an element's size plus the typical size, by the operands' type.
TOLERANCES = {"float64": 1e-12, "float32": 1e-5, "float16": 2e-3, "bfloat16": 2e-2}


def samples_agree(workload: Workload, answer: str, expected: str) -> bool:
    """Compares the answers that kernel_cases.py describes."""
    if answer.split()[:2] != expected.split()[:2]:
        return False
    values, wanted = ([float(word) for word in text.split()[2:]] for text in (answer, expected))
    root = math.sqrt(len(wanted))
    if workload.norms_only:
        return math.isclose(math.hypot(*values), math.hypot(*wanted), rel_tol=3 / root)
    tolerance = TOLERANCES[Operand.parse(workload.request.split()[1]).dtype]
    typical = math.hypot(*wanted) / root
    pairs = zip(values, wanted, strict=True)
    return all(abs(value - right) <= tolerance * (abs(right) + typical) for value, right in pairs)


def start(options: argparse.Namespace) -> Comparison:
    torch = torch_contenders("kernels_torch.py", options)
    if not torch:
        sys.exit("The kernels' results are checked against PyTorch's, so they cannot do without it")
    contenders = java_contenders("bench.KernelContender", options, PATIENCE_SECONDS)
    if C_PROGRAM.exists():
        contenders.append(Contender(C_API, [str(C_PROGRAM)]))
    schedule = Schedule(warm_up=0.06, rounds=options.rounds, round=0.025, busy=options.busy)
    return Comparison(contenders + torch, schedule, PYTORCH, samples_agree)


def compare(options: argparse.Namespace) -> Comparison:
    comparison = start(options)
    cases = cpu_cases() if options.device == "cpu" else gpu_cases()
    cases = [case for case in cases if options.filter.search(case.name)]
    operations = {case.request.split()[0] for case in cases}
    for case in warm_up_cases():
        if case.request.split()[0] in operations:
            comparison.warm_up(case, COMPILING_SECONDS[options.device])
    for case in cases:
        comparison.measure(case)
    limits = Limits(comparison.contenders, options.device, options.threads)
    for timing in comparison.timings:
        timing.limit = limits.of(timing)
    comparison.stop()
    publish_timings("Kernels", comparison.timings, "µs", options)
    publish("Limits", limits.rows(), options)
    return comparison


if __name__ == "__main__":
    conclude([compare(parse_options("kernels", __doc__))])
