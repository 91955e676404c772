"""Times workloads on several contenders in turns, and checks that their results agree.

The contenders answer these requests:

    prepare WORKLOAD   make its inputs, run it once, and answer a summary of the results, if any
    time SECONDS       repeat it for that long, and answer the microseconds for a call
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from contenders import C_API, ND4C, STOCK, BusyProcess, Contender, NoAnswerError

TOLERANCE = 2e-3  # Of a result's norm. Stock adds millions of float32 values in float32.
NORM_TOLERANCE = 2e-2
OURS = (ND4C, C_API)
JVMS = (ND4C, STOCK)


@dataclass(frozen=True)
class Workload:
    name: str
    request: str
    norms_only: bool = False  # The results are random, or are factors that are not unique.
    stock_fault: str = ""  # Why stock's results are not the right ones.


@dataclass(frozen=True)
class Schedule:
    """What each contender gets, in seconds. The best round counts."""

    warm_up: float = 0  # For a JVM. The others compile nothing, and get a third.
    rounds: int = 3
    round: float = 0.02
    enough: float = 0.2  # There are no more rounds once their single calls add up to this.
    busy: bool = False  # nd4c also has rounds beside a busy process.


@dataclass
class Timing:
    workload: Workload
    expected: str  # The reference's summary of the results.
    microseconds: dict[str, float] = field(default_factory=dict)  # The best under each name.
    busy: float | None = None  # nd4c's mean microseconds beside a busy process.
    limit: float | None = None  # The microseconds that the machine needs at least.
    note: str = ""

    def gain(self, rival: str) -> float | None:
        theirs = self.microseconds.get(rival)
        return theirs and theirs / self.microseconds[ND4C]


def checksums_agree(workload: Workload, answer: str, expected: str) -> bool:
    """Compares lists of the checksums that bench.Checksum describes."""

    def agree(checksum: str, wanted: str) -> bool:
        form, norm, total = checksum.split("/")
        wanted_form, wanted_norm, wanted_total = wanted.split("/")
        if form != wanted_form:
            return False
        if workload.norms_only:
            return math.isclose(float(norm), float(wanted_norm), rel_tol=NORM_TOLERANCE)
        return abs(float(total) - float(wanted_total)) <= TOLERANCE * float(wanted_norm)

    checksums, wanted = answer.split(), expected.split()
    return len(checksums) == len(wanted) and all(map(agree, checksums, wanted))


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:<60}\r", end="", file=sys.stderr, flush=True)


@dataclass
class Comparison:
    contenders: list[Contender]  # nd4c is first. Builds of one rival have one name.
    schedule: Schedule
    reference: str = STOCK  # The first contender of this name has the right results.
    agree: Callable[[Workload, str, str], bool] = checksums_agree
    timings: list[Timing] = field(default_factory=list)
    our_failures: list[str] = field(default_factory=list)
    rival_failures: list[str] = field(default_factory=list)

    def warm_up(self, workload: Workload, seconds: float) -> None:
        """Lets the JVMs compile the workload's code. `measure` reports any failure."""
        for contender in self.contenders:
            try:
                if contender.name in JVMS:
                    contender.ask(f"prepare {workload.request}")
                    contender.ask(f"time {seconds}")
            except NoAnswerError:
                continue

    def measure(self, workload: Workload) -> None:
        show_progress(workload.name)
        try:
            answers = self.ask(self.contenders, workload, f"prepare {workload.request}")
            timing = self.check(workload, answers)
            self.take_turns(list(answers), timing)
            if self.schedule.busy:
                with BusyProcess():
                    seconds = self.schedule.rounds * self.schedule.round
                    timing.busy = float(self.contenders[0].ask(f"time {seconds}"))
            self.timings.append(timing)
        except NoAnswerError as error:
            self.our_failures.append(f"{workload.name}: {error}")

    def ask(self, whom: list[Contender], workload: Workload, request: str) -> dict[Contender, str]:
        """A rival that fails is left out of the answers."""
        answers = {}
        for contender in whom:
            try:
                answers[contender] = contender.ask(request)
            except NoAnswerError as error:
                if contender.name in OURS:
                    raise
                self.rival_failures.append(f"{workload.name}: {error}")
        return answers

    def check(self, workload: Workload, answers: dict[Contender, str]) -> Timing:
        expected = next((answers[each] for each in answers if each.name == self.reference), "")
        if all(contender.name != self.reference for contender in self.contenders):
            return Timing(workload, expected)
        if workload.stock_fault or not expected:
            reason = workload.stock_fault or f"{self.reference} did not run"
            return Timing(workload, expected, note=f"not compared: {reason}")
        timing = Timing(workload, expected)
        for contender, answer in answers.items():
            if answer and not self.agree(workload, answer, expected):
                if contender.name in OURS:
                    raise NoAnswerError(
                        f"{contender.name} gave {answer:.200}, and {self.reference} {expected:.200}"
                    )
                timing.note = f"{contender.name}'s result is off"
        return timing

    def take_turns(self, ready: list[Contender], timing: Timing) -> None:
        plan = self.schedule
        if plan.warm_up:
            jvms = [contender for contender in ready if contender.name in JVMS]
            others = [contender for contender in ready if contender not in jvms]
            ready = [
                *self.ask(jvms, timing.workload, f"time {plan.warm_up}"),
                *self.ask(others, timing.workload, f"time {plan.warm_up / 3}"),
            ]
        spent = dict.fromkeys(ready, 0.0)
        for _ in range(plan.rounds):
            answers = self.ask(ready, timing.workload, f"time {plan.round}")
            for contender, answer in answers.items():
                best = timing.microseconds.get(contender.name, math.inf)
                timing.microseconds[contender.name] = min(best, float(answer))
                spent[contender] += float(answer) / 1e6
            ready = [contender for contender in answers if spent[contender] < plan.enough]

    def stop(self) -> None:
        show_progress("")
        for contender in self.contenders:
            contender.stop()
