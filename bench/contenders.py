"""The child processes that a benchmark sets side by side.

Each stays alive, and they take turns, so that a busy moment on the machine falls on all alike.
Between its turns a child is paused, since its idle workers would spin on the next one's cores. A
child reads requests, one a line. It prints `answer TEXT`, or `refusal TEXT` if it cannot comply.
"""

import argparse
import atexit
import contextlib
import importlib.util
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from subprocess import PIPE

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "blasbuild"
ND4C_JARS = BUILD / "jvm"
STOCK_JARS = BUILD / "stock"
STOCK_BUILDS = (STOCK_JARS, BUILD / "stock-onednn")

ND4C = "nd4c"
C_API = "C API"
STOCK = "stock"
PYTORCH = "PyTorch"
COMPILED = "torch.compile"

COMPILER_PATIENCE_SECONDS = 0.25


class NoAnswerError(Exception):
    """A child refused a request, died or hung."""


class Contender:
    def __init__(self, name: str, command: list[str], patience: float | None = None) -> None:
        """A child that is silent for `patience` seconds is ended."""
        self.name = name
        self.command = command
        self.patience = patience
        self.process = self.start()
        atexit.register(self.resume)

    def resume(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def start(self) -> subprocess.Popen[str]:
        return subprocess.Popen(self.command, stdin=PIPE, stdout=PIPE, text=True, errors="replace")

    def is_compiling(self) -> bool:
        for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
            with contextlib.suppress(OSError):  # The thread has ended.
                if "CompilerThre) R" in (thread / "stat").read_text():
                    return True
        return False

    def let_compilers_finish(self) -> None:
        """A JVM that is paused while it compiles would take a core from its own next timing."""
        deadline = time.monotonic() + COMPILER_PATIENCE_SECONDS
        while self.is_compiling() and time.monotonic() < deadline:
            time.sleep(0.005)

    def ask(self, request: str) -> str:
        """Starts the child again if it has ended."""
        if self.process.poll() is not None:
            self.process = self.start()
        assert self.process.stdin and self.process.stdout
        watchdog = threading.Timer(self.patience or threading.TIMEOUT_MAX, self.process.kill)
        watchdog.start()
        self.resume()
        try:
            print(request, file=self.process.stdin, flush=True)
            for line in self.process.stdout:
                kind, _, text = line.rstrip("\n").partition(" ")
                if kind == "answer":
                    self.let_compilers_finish()
                    return text
                if kind == "refusal":
                    raise NoAnswerError(f"{self.name} refused: {text}")
                if line.strip():
                    print(line, end="", file=sys.stderr)
            status = self.process.wait()
            watchdog.join(0.1)
            if not watchdog.is_alive():
                raise NoAnswerError(f"{self.name} gave no answer in {self.patience:g} s")
            raise NoAnswerError(f"{self.name} ended with status {status}")
        finally:
            watchdog.cancel()
            self.process.send_signal(signal.SIGSTOP)

    def stop(self) -> None:
        self.resume()
        self.process.communicate()


class BusyProcess:
    """Keeps one core busy inside a `with` block."""

    def __enter__(self) -> None:
        self.process = subprocess.Popen(["sh", "-c", "echo; while :; do :; done"], stdout=PIPE)
        assert self.process.stdout
        self.process.stdout.readline()

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()


def java_command(backend: Path, *arguments: str) -> list[str]:
    """Runs a class of the benchmarks with a folder's jars as ND4J's backend."""
    class_path = [BUILD / "classes", *sorted(BUILD.glob("dl4j/*")), *sorted(backend.iterdir())]
    return [
        "java",
        "-XX:+SuppressFatalErrorMessage",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        f"--class-path={os.pathsep.join(map(str, class_path))}",
        *arguments,
    ]


def backends(options: argparse.Namespace) -> list[tuple[str, Path]]:
    """nd4c, and on the CPU each build of stock."""
    with_stock = options.device == "cpu" and STOCK not in options.without
    return [(ND4C, ND4C_JARS)] + [(STOCK, jars) for jars in STOCK_BUILDS if with_stock]


def java_contenders(
    java_class: str, options: argparse.Namespace, patience: float | None = None
) -> list[Contender]:
    return [
        Contender(name, java_command(jars, java_class, "wall"), patience)
        for name, jars in backends(options)
    ]


def torch_contenders(script: str, options: argparse.Namespace) -> list[Contender]:
    """One, or none where PyTorch is unwanted or absent."""
    if PYTORCH in options.without:
        return []
    if not importlib.util.find_spec("torch"):
        print(f"PyTorch is left out: {sys.executable} has no torch", file=sys.stderr)
        return []
    # After a pause, Linux may leave two of its threads on one core, which would flatter nd4c.
    binding = ["env", "OMP_PROC_BIND=true"] if options.device == "cpu" else []
    command = [*binding, sys.executable, str(ROOT / "bench" / script), options.device]
    return [Contender(PYTORCH, command)]


def option_parser(command: str, description: str) -> argparse.ArgumentParser:
    """Has the options that all benchmarks share, which `apply_options` puts into effect."""
    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(
        prog=f"bench/run {command}",
        description=description.splitlines()[0],
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="where to run")
    parser.add_argument(
        "--threads",
        type=int,
        choices=range(1, cores + 1),
        default=cores,
        metavar="N",
        help="for each contender",
    )
    return parser


def apply_options(options: argparse.Namespace) -> None:
    """Gives every child the same cores, whichever thread pool it uses."""
    os.environ["ND4C_DEVICE"] = options.device
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = str(options.threads)
