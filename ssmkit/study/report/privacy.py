"""Takes paths and file names, which can name patients, out of text that will be handed on."""

import re
from collections.abc import Iterable

from ssmkit.io.images import EXTENSIONS

ENDING = "(?:" + "|".join(map(re.escape, (*EXTENSIONS, ".vtp", ".h5", ".npy", ".dcm"))) + r")\b"
ROOT = r"""(?<![^\s'"(\[=:,;])(?:/|~/|[a-z]:[\\/]|\\\\)(?=\S)"""
# A path may hold spaces, so it runs to a file's ending, a closing quote or its last separator.
PATH = re.compile(
    rf"""{ROOT}.*?{ENDING}|(?<=['"]){ROOT}[^'"]*|{ROOT}(?:.*[\\/])?\S*""", re.IGNORECASE
)
FILE = re.compile(rf"\S+{ENDING}", re.IGNORECASE)
LEADING_FILE = re.compile(rf"^.*{ENDING}", re.IGNORECASE)
HIDDEN = "[file]"


def without_files(text: str, names: Iterable[str]) -> str:
    """`names` are those of the files that are known."""
    text = PATH.sub(HIDDEN, text)
    for name in names:
        text = text.replace(name, HIDDEN)
    return FILE.sub(HIDDEN, text)


def plain_reason(reason: str) -> str:
    """The readers' sentences begin with the file's name, which may no longer be known."""
    return LEADING_FILE.sub("Its file", PATH.sub(HIDDEN, reason))
