"""Lays out timings as Markdown tables, for a terminal or for the marked places of a page."""

import math
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from comparison import Comparison, Timing
from contenders import C_API, COMPILED, ND4C, PYTORCH, STOCK

MICROSECONDS = {"µs": 1, "ms": 1e3}
RIVALS = (STOCK, PYTORCH)
TEXT_COLUMNS = ("missed", "note")


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[dict[str, str]]  # Each maps heads to cells. A column with no text is left out.

    def markdown(self) -> str:
        all_heads = dict.fromkeys(head for row in self.rows for head in row)
        heads = [head for head in all_heads if any(row.get(head) for row in self.rows)]
        columns = []
        for head in heads:
            cells = [row.get(head, "") for row in self.rows]
            width = max(len(head), *map(len, cells), 3)
            is_text = head == heads[0] or head in TEXT_COLUMNS
            pad = str.ljust if is_text else str.rjust
            rule = "-" * width if is_text else "-" * (width - 1) + ":"
            columns.append([pad(cell, width) for cell in (head, rule, *cells)])
        return "".join(f"| {' | '.join(line)} |\n" for line in zip(*columns, strict=True))


def figure(value: float | None, scale: float = 1) -> str:
    """At least three significant digits."""
    if not value:
        return ""
    return f"{value / scale:,.{max(0, 2 - math.floor(math.log10(value / scale)))}f}"


def gains(timings: list[Timing], rival: str) -> list[float]:
    return [gain for timing in timings if (gain := timing.gain(rival))]


def least_gain(timing: Timing) -> float:
    return min((gain for rival in RIVALS if (gain := timing.gain(rival))), default=math.inf)


def timing_table(
    title: str,
    timings: list[Timing],
    unit: str,
    missed: Callable[[Timing], list[str]] = lambda _: [],
) -> Table:
    """Worst first. `missed` names the targets that a case misses."""
    rows = []
    for timing in sorted(timings, key=least_gain):
        ours = timing.microseconds[ND4C]
        row = {"case": timing.workload.name}
        for name in (ND4C, C_API, *RIVALS, COMPILED):
            row[f"{name} {unit}"] = figure(timing.microseconds.get(name), MICROSECONDS[unit])
        row |= {f"over {rival}": figure(timing.gain(rival)) for rival in RIVALS}
        row["of limit"] = f"{timing.limit / ours:.0%}" if timing.limit else ""
        row["busy"] = figure(timing.busy, ours)
        rows.append(row | {"missed": ", ".join(missed(timing)), "note": timing.note})
    means = {"case": f"geometric mean of {len(timings)}"}
    slower = {"case": "cases that are slower"}
    for rival in RIVALS:
        if ratios := gains(timings, rival):
            means[f"over {rival}"] = figure(statistics.geometric_mean(ratios))
            slower[f"over {rival}"] = str(sum(ratio < 1 for ratio in ratios))
    return Table(title, [*rows, means, slower] if rows else [])


def print_table(table: Table) -> None:
    print(f"\n{table.title}\n\n{table.markdown()}", end="", flush=True)


def print_list(heading: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{heading}:", *lines, sep="\n  ")


def fill_in(page: Path, title: str, markdown: str) -> None:
    """Replaces what stands between `<!-- TITLE -->` and the next `<!-- end -->`."""
    before, start, rest = page.read_text("utf-8").partition(f"<!-- {title} -->\n")
    _, end, after = rest.partition("<!-- end -->")
    if end:
        page.write_text(f"{before}{start}\n{markdown}\n{end}{after}", "utf-8")
    else:
        print(f"{page} has no place for '{title}'", file=sys.stderr)


def conclude(comparisons: list[Comparison]) -> None:
    """Exits, with status 1 if nd4c failed or gave other results."""
    failures = [line for each in comparisons for line in each.our_failures]
    print_list("Rivals that failed", [line for each in comparisons for line in each.rival_failures])
    print_list("FAILED", failures)
    if not any(each.timings for each in comparisons):
        sys.exit("Nothing was timed")
    sys.exit(1 if failures else 0)
