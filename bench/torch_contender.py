"""Answers the requests of comparison.py for a script whose argument is PyTorch's device."""

import sys
import time
from collections.abc import Callable

Call = Callable[[], float]


def microseconds_per_call(call: Call, seconds: float) -> float:
    start = time.perf_counter()
    calls = 0
    while calls == 0 or time.perf_counter() - start < seconds:
        for _ in range(calls // 4 + 1):
            call()
        calls += calls // 4 + 1
    return (time.perf_counter() - start) * 1e6 / calls


def serve(prepare: Callable[[str, str], tuple[Call, str]]) -> None:
    """`prepare` takes a workload and the device. It gives the call to time, and the answer."""
    for line in sys.stdin:
        request, _, argument = line.strip().partition(" ")
        if request == "prepare":
            call, answer = prepare(argument, sys.argv[1])
            print("answer", answer, flush=True)
        else:
            print("answer", microseconds_per_call(call, float(argument)), flush=True)
