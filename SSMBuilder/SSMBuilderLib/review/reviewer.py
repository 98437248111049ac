"""The review, without a widget."""

from pathlib import Path

from slicer.i18n import tr as _

from SSMBuilderLib.follower import Follower
from SSMBuilderLib.logic import SSMBuilderLogic
from SSMBuilderLib.review.case import Case
from ssmkit.scene.event import Event
from ssmkit.scene.working import require
from ssmkit.study.quality import Status, Verdict
from ssmkit.study.reviews import Decision, Pin, Review
from ssmkit.study.study import Study

UNDECIDED = (Status.CHECK, Status.HELD_BACK)
DECIDED = (Status.ACCEPTED, Status.EXCLUDED)


class Reviewer:
    """Everything is saved at once, also while a job runs. Mistakes raise InputError.

    reviewer.begin(); reviewer.decide(Decision.EXCLUDE); reviewer.step(1)
    """

    def __init__(self, logic: SSMBuilderLogic, follower: Follower) -> None:
        self.logic, self.follower = logic, follower
        self.moved: Event[[]] = Event()  # to another subject
        self.remade: Event[[bool]] = Event()  # the case; whether its surface is a new one
        self.forget()
        logic.switched.connect(self.forget)
        logic.changed.connect(self._onChanged)

    def forget(self) -> None:
        self.order: list[str] = []
        self.subject, self.review = "", Review()
        self.case: Case | None = None
        self._stamps: tuple[int, ...] = ()
        self._earlierPins: dict[str, list[tuple[Pin, ...]]] = {}

    @property
    def study(self) -> Study:
        assert self.logic.study
        return self.logic.study

    @property
    def verdict(self) -> Verdict | None:
        return self.logic.snapshot.verdicts.get(self.subject)

    @property
    def isDue(self) -> bool:
        return self.subject in self.logic.snapshot.due

    def undecided(self) -> list[str]:
        verdicts = self.logic.snapshot.verdicts
        return [name for name, verdict in verdicts.items() if verdict.status in UNDECIDED]

    def reason(self) -> str:
        """Why nothing can be reviewed now. Any other job may be remaking every surface."""
        return self.follower.reason() or (self.logic.busyReason() if self.logic.isRemaking else "")

    def surfaceReason(self) -> str:
        """Why this subject's surface cannot be judged or dragged."""
        if self.isDue:
            return self.reason() or str(_("Wait until this subject has been redone."))
        return self.reason() or ("" if self.case else str(_("This subject has no surface.")))

    def begin(self) -> None:
        """Sort the subjects, worst first. The order then stays, whatever a fix does to a risk."""
        require(self.reason())
        snapshot = self.logic.snapshot
        self.order = list(dict.fromkeys([*snapshot.verdicts, *snapshot.subjects]))
        firsts = [self.subject] * (self.subject in self.order) + self.undecided() + self.order
        self.goTo(firsts[0])

    def goTo(self, subject: str) -> None:
        self.subject, self.review = subject, self.study.review(subject)
        self.logic.reporting(self._read)  # a damaged file must not bar the way to the others
        self.moved.emit()

    def step(self, by: int) -> bool:
        """False at an end of the list."""
        index = self.order.index(self.subject) + by
        if isInside := 0 <= index < len(self.order):
            self.goTo(self.order[index])
        return isInside

    def decide(self, decision: Decision) -> None:
        require(self.surfaceReason() if decision is Decision.ACCEPT else self.reason())
        self.study.set_review(self.subject, decision)
        self._onSaved()

    def setNote(self, note: str) -> None:
        self.study.set_review(self.subject, note=note)
        self._onSaved()

    def fix(self, pins: tuple[Pin, ...]) -> None:
        """Redo this subject alone with these pins, in place of its present ones."""
        before = self.review.pins
        self._setPins(pins)
        self._earlierPins.setdefault(self.subject, []).append(before)

    def undoFix(self) -> None:
        """Of fixes from before the study was opened, dragged points go first, then landmarks."""
        pins, earlier = self.review.pins, self._earlierPins.get(self.subject)
        landmarks = tuple(pin for pin in pins if not pin.held)
        self._setPins(earlier[-1] if earlier else landmarks if landmarks != pins else ())
        if earlier:
            earlier.pop()

    def setReferences(self, folder: Path | str) -> None:
        self.logic.idleStudy().set_references(folder)
        self.follower.request(atOnce=True)

    def _setPins(self, pins: tuple[Pin, ...]) -> None:
        require(self.reason())
        # An acceptance was of the surface that is about to go.
        lapsing = self.review.decision is Decision.ACCEPT
        self.study.set_review(self.subject, Decision.NONE if lapsing else None, pins=pins)
        self._onSaved()
        self.follower.hurry()

    def _onSaved(self) -> None:
        self.review = self.study.review(self.subject)
        self.logic.snapshot = self.logic.snapshot.reviewed(self.study.layout)
        self.follower.request()
        self.logic.changed.emit()

    def _read(self) -> None:
        self.case, self._stamps = None, self._presentStamps()
        if self._stamps[0] and not self.isDue:
            self.case = Case.read(self.study, self.subject)

    def _presentStamps(self) -> tuple[int, ...]:
        layout = self.study.layout
        paths = layout.mesh(self.subject), layout.doubts, layout.errors(self.subject)
        return tuple(path.stat().st_mtime_ns if path.exists() else 0 for path in paths)

    def _onChanged(self) -> None:
        subjects = self.logic.snapshot.subjects
        self.order = [name for name in self.order if name in subjects]
        if self.subject not in subjects:
            self.subject, self.case = "", None
        elif not (self.logic.task or self.isDue):
            before, isLacking = self._stamps, not self.case and self._presentStamps()[0]
            lacksDoubt = self.case and self.case.doubt is None
            if isLacking or lacksDoubt or before != self._presentStamps():
                self.logic.reporting(self._read)
                self.remade.emit(bool(isLacking) or before[0] != self._stamps[0])
