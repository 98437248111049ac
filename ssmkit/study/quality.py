"""Which subjects can be trusted, judged without ground truth."""

from dataclasses import dataclass
from enum import StrEnum
from statistics import median

from ssmkit.registration.mean import LEAST_AGREEMENT
from ssmkit.study.state import State


class Status(StrEnum):
    OK = "ok"
    HELD_BACK = "held back"
    FAILED = "failed"


@dataclass(frozen=True)
class Verdict:
    """`risk` runs from 0 to 1, and higher is worse."""

    subject: str
    status: Status
    risk: float
    reason: str


def verdicts(state: State) -> list[Verdict]:
    """Of the subjects that have been registered or have failed, worst first."""
    results = state.results.items()
    found = [Verdict(n, Status.FAILED, 1.0, r["error"]) for n, r in results if "error" in r]
    scores = {n: r["agreement"] for n, r in results if "agreement" in r and "error" not in r}
    least = LEAST_AGREEMENT * median(scores.values() or [0])
    for name, score in scores.items():
        reason = "" if score >= least else "Its scan does not match the mean image."
        status = Status.HELD_BACK if reason else Status.OK
        found.append(Verdict(name, status, round(1 - max(score, 0), 3), reason))
    return sorted(found, key=lambda verdict: -verdict.risk)
