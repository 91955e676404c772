"""Times training steps and batch-1 inference of six models beside nd4j-native and PyTorch."""

import argparse

from comparison import Comparison, Schedule, Workload
from contenders import COMPILED, PYTORCH, Contender, java_contenders, torch_contenders
from report import parse_options, publish_timings
from tables import conclude

# Each model's training batch on the CPU and on a GPU.
BATCHES = {
    "small MLP": (32, 32),
    "wide MLP": (128, 128),
    "LeNet": (64, 64),
    "LSTM": (32, 32),
    "ResNet-50": (8, 64),
    "transformer block": (16, 16),
}
ROUND_SECONDS = 0.3
ENOUGH_SECONDS = 2.5


def workload_of(mode: str, model: str, device: str) -> Workload:
    batch = BATCHES[model][device != "cpu"] if mode == "train" else 1
    return Workload(f"{mode} {model}, batch {batch}", f"{mode} {batch} {model}")


def workloads(options: argparse.Namespace) -> list[Workload]:
    """Those that the filter picks."""
    device = options.device
    every = [workload_of(mode, model, device) for model in BATCHES for mode in ("train", "infer")]
    return [workload for workload in every if options.filter.search(workload.name)]


def compare(options: argparse.Namespace) -> Comparison:
    """The first step's results must be stock's. PyTorch has other weights."""
    contenders = java_contenders("bench.ModelContender", options)
    contenders += torch_contenders("models_torch.py", options)
    if options.compiled and contenders[-1].name == PYTORCH:
        contenders.append(Contender(COMPILED, [*contenders[-1].command, "compiled"]))
    schedule = Schedule(
        options.warm_up, options.rounds, ROUND_SECONDS, ENOUGH_SECONDS, options.busy
    )
    comparison = Comparison(contenders, schedule)
    for workload in workloads(options):
        comparison.measure(workload)
    comparison.stop()
    publish_timings("Models", comparison.timings, "ms", options)
    return comparison


if __name__ == "__main__":
    conclude([compare(parse_options("models", __doc__))])
