"""The options and the table of the benchmarks that set nd4c beside stock's generic build alone."""

import argparse
import re

from comparison import Comparison, Schedule
from contenders import (
    ND4C,
    ND4C_JARS,
    STOCK,
    STOCK_JARS,
    Contender,
    apply_options,
    java_command,
    option_parser,
)
from tables import conclude, print_table, timing_table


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


def start(java_class: str, options: argparse.Namespace) -> Comparison:
    apply_options(options)
    contenders = [
        Contender(name, java_command(jars, java_class, options.clock), options.patience)
        for name, jars in ((ND4C, ND4C_JARS), (STOCK, STOCK_JARS))
    ]
    return Comparison(contenders, Schedule())


def finish(comparison: Comparison, options: argparse.Namespace) -> None:
    comparison.stop()
    title = f"On {options.device} with --threads {options.threads} --clock {options.clock}"
    print_table(timing_table(title, comparison.timings, "µs"))
    conclude([comparison])
