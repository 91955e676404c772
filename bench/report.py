"""The options, targets and output that the benchmarks of docs/performance.md share."""

import argparse
import re
from pathlib import Path

from comparison import Timing
from contenders import ND4C, PYTORCH, STOCK, apply_options, option_parser
from tables import Table, fill_in, print_table, timing_table

GAIN_OVER_STOCK = 3
SHARE_OF_LIMIT = {"cpu": 1 / 1.15, "cuda": 0.9}
BUSY_SLOWDOWN = 2.5


def parse_options(command: str, description: str, **defaults: object) -> argparse.Namespace:
    parser = option_parser(command, description)
    parser.set_defaults(**defaults)
    parser.add_argument("--filter", type=re.compile, default="", help="found in the names to run")
    parser.add_argument("--without", choices=[STOCK, PYTORCH], action="append", default=[])
    parser.add_argument("--warm-up", type=float, default=3, help="seconds for each model")
    parser.add_argument("--rounds", type=int, default=3, help="timings, of which the best counts")
    parser.add_argument(
        "--busy",
        action=argparse.BooleanOptionalAction,
        default=command == "all",
        help="on the CPU, also time nd4c beside a busy process",
    )
    parser.add_argument("--compiled", action="store_true", help="also time models by torch.compile")
    parser.add_argument("--page", type=Path, help="a copy of docs/performance.md to fill in")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.page and not options.page.is_file():
        parser.error(f"--page: {options.page} is not a file")
    options.busy &= options.device == "cpu"
    apply_options(options)
    return options


def missed_targets(timing: Timing, device: str) -> list[str]:
    ours = timing.microseconds[ND4C]
    near_limit = (timing.limit or 0) / ours >= SHARE_OF_LIMIT[device]
    misses = {
        STOCK: (timing.gain(STOCK) or GAIN_OVER_STOCK) < GAIN_OVER_STOCK and not near_limit,
        PYTORCH: (timing.gain(PYTORCH) or 1) < 1,
        "limit": device == "cuda" and timing.limit is not None and not near_limit,
        "busy": (timing.busy or 0) > BUSY_SLOWDOWN * ours,
    }
    return [target for target, missed in misses.items() if missed]


def publish(subject: str, rows: list[dict[str, str]], options: argparse.Namespace) -> None:
    if not rows:
        return
    table = Table(f"{subject} on {options.device}", rows)
    print_table(table)
    if options.page:
        fill_in(options.page, table.title, table.markdown())


def publish_timings(
    subject: str, timings: list[Timing], unit: str, options: argparse.Namespace
) -> None:
    table = timing_table(subject, timings, unit, lambda each: missed_targets(each, options.device))
    publish(subject, table.rows, options)
