"""Optional Python packages, which Slicer does not ship."""

from importlib import invalidate_caches
from importlib.util import find_spec
from subprocess import CalledProcessError

import slicer
from slicer.i18n import tr as _

from ssmkit.errors import InputError
from ssmkit.scene.controls import confirmed


def require_packages(purpose: str, *names: str) -> None:
    """Ask before installing those that are missing. Raises InputError if the user declines."""
    missing = [name for name in names if not find_spec(name.lower())]
    if not missing:
        return
    words = {"purpose": purpose, "names": ", ".join(missing)}
    question = _(
        "{purpose} needs Python packages that are not installed: {names}. Download and install "
        "them now? Everything else works without them."
    )
    if not confirmed(question.format(**words), _("Install")):
        raise InputError(_("{purpose} needs {names}. Nothing was installed.").format(**words))
    try:
        with slicer.util.WaitCursor():
            slicer.util.pip_install(missing)
    except CalledProcessError:
        failure = _("{names} could not be installed. Check the internet connection.")
        raise InputError(failure.format(**words)) from None
    invalidate_caches()
