"""Draws gains as an SVG chart: a line for each kind of work, and on it a dot for each case."""

import math
import statistics
from collections import defaultdict
from html import escape

from comparison import Timing
from contenders import PYTORCH, STOCK
from tables import RIVALS, gains

COLOURS = {STOCK: "#0072b2", PYTORCH: "#d55e00"}
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128)
LEFT = 190
TOP = 56
TICK_WIDTH = 64
LINE_HEIGHT = 17


def x_of(gain: float) -> int:
    """A gain beyond the axis is drawn at its end."""
    return round(LEFT + TICK_WIDTH * math.log2(min(max(gain, TICKS[0]), TICKS[-1]) / TICKS[0]))


def text(x: int, y: int, anchor: str, content: str, colour: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(content)}</text>'


def line(x1: int, y1: int, x2: int, y2: int, colour: str) -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{colour}"/>'


def kinds_of(timings: list[Timing]) -> list[tuple[str, list[Timing]]]:
    """By the part of their names before the first comma, worst first."""
    kinds = defaultdict(list)
    for timing in timings:
        kinds[timing.workload.name.partition(",")[0]].append(timing)
    return sorted(
        kinds.items(), key=lambda kind: statistics.geometric_mean(gains(kind[1], PYTORCH) or [1])
    )


def chart(sections: list[list[Timing]]) -> str:
    marks = []
    y = TOP
    for timings in sections:
        for kind, cases in kinds_of(timings):
            marks += [text(LEFT - 10, y + 4, "end", kind), line(LEFT, y, x_of(math.inf), y, "#eee")]
            marks += [
                f'<circle cx="{x_of(gain)}" cy="{y}" r="4" fill="{COLOURS[rival]}" opacity=".65"/>'
                for rival in RIVALS
                for gain in gains(cases, rival)
            ]
            y += LINE_HEIGHT
        y += LINE_HEIGHT
    bottom = y - LINE_HEIGHT
    frame = [
        text(LEFT + 200 * place, 18, "start", f"● nd4c's gain over {rival}", COLOURS[rival])
        for place, rival in enumerate(RIVALS)
    ]
    for tick in TICKS:
        frame.append(
            line(x_of(tick), TOP - 10, x_of(tick), bottom, "#ddd" if tick != 1 else "#222")
        )
        frame.append(text(x_of(tick), TOP - 16, "middle", f"{tick:g}×"))
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{x_of(math.inf) + 30}" height="{y}" '
        'font-family="sans-serif" font-size="12">'
    )
    background = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([head, background, *frame, *marks, "</svg>\n"])
