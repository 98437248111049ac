"""The words and colours in which every step tells how subjects have fared."""

from collections.abc import Iterable, Sequence

from slicer.i18n import tr as _

from ssmkit.study.quality import Status, Verdict

Tint = tuple[int, int, int, int]
RED, AMBER, GREY = (220, 38, 38, 55), (245, 180, 20, 70), (128, 128, 128, 55)
NAMES_TOLD = 8

WORDS = {
    Status.OK: _("Matched"),
    Status.CHECK: _("To check"),
    Status.ACCEPTED: _("Accepted"),
    Status.HELD_BACK: _("Held back"),
    Status.EXCLUDED: _("Excluded"),
    Status.FAILED: _("Failed"),
}
TINTS = {Status.CHECK: AMBER, Status.HELD_BACK: RED, Status.EXCLUDED: GREY, Status.FAILED: RED}
MEANINGS = {
    Status.CHECK: _("It is in the model, but worth a look."),
    Status.HELD_BACK: _("It stays out of the model until you accept it."),
    Status.EXCLUDED: _("You have excluded it from the model."),
}
SUMMARIES = {
    Status.HELD_BACK: _(
        "Held back from the model until you accept them in Review ({count}): {names}."
    ),
    Status.EXCLUDED: _("Excluded by you ({count}): {names}."),
    Status.FAILED: _("Failed, so not in the model ({count}): {names}."),
}


def explained(verdict: Verdict) -> str:
    """What is doubtful about a subject, and what follows. Empty if all is well."""
    return f"{verdict.reason} {MEANINGS.get(verdict.status, '')}".strip()


def leftOut(verdicts: Iterable[Verdict]) -> str:
    """Who is not in the model, and why. Empty if nobody."""
    verdicts, lines = list(verdicts), []
    for status, text in SUMMARIES.items():
        if names := [verdict.subject for verdict in verdicts if verdict.status is status]:
            lines.append(text.format(count=len(names), names=listed(names)))
    return " ".join(lines)


def listed(names: Sequence[str]) -> str:
    return ", ".join([*names[:NAMES_TOLD], *["..."] * (len(names) > NAMES_TOLD)])


def sizeWords(scaled: bool) -> str:
    return str(_("Size is taken out.") if scaled else _("Size is left in."))
