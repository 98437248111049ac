"""A column of text, as a spreadsheet holds it, read as numbers or as groups."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array

# "None" is not among them: it is a group in a column such as treatment.
MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "missing", "-", ".", "?"}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d\d?)?")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})?")
MOST_CODES = 5  # so few single digits may be sites or diagnoses as well as amounts


class Kind(StrEnum):
    GROUPS = "groups"
    NUMBERS = "numbers"


def folded(text: str) -> str:
    """What is left of a name when case and spaces do not count."""
    return "".join(text.split()).casefold().replace("\N{MINUS SIGN}", "-")


def is_missing(cell: str) -> bool:
    return folded(cell) in MISSING


def has_decimal_commas(texts: Sequence[str]) -> bool:
    """Beside 980 or 2.5, the cell 1,250 may be over a thousand. Beside 1,25 it cannot be."""
    return any("," in t and NUMBER.fullmatch(t) and not THOUSANDS.fullmatch(t) for t in texts)


@dataclass(frozen=True, eq=False)
class Variable:
    """`values` (N,) are numbers or, if there are `groups`, indices of those."""

    name: str
    values: Array
    groups: tuple[str, ...] = ()

    @classmethod
    def read(cls, name: str, cells: Sequence[str], kind: Kind | None = None) -> Self:
        """`cells` has no missing value. Two different numbers are two groups, as 0 and 1 are."""
        texts = [folded(cell) for cell in cells]
        words = [c for c, text in zip(cells, texts, strict=True) if not NUMBER.fullmatch(text)]
        if words and (kind is Kind.NUMBERS or (not kind and len(words) < len(cells))):
            raise InputError(
                f'The column "{name}" holds "{words[0]}", which is not a number. Correct or '
                "empty that cell, or say that the column holds groups (--groups)."
            )
        keys = np.array(texts) if words else _numbers(name, texts, kind)
        levels, first, index = np.unique(keys, return_index=True, return_inverse=True)
        if len(levels) < 2:
            raise InputError(f'Every subject has the same {name}, "{cells[0]}". Leave it out.')
        if kind is Kind.NUMBERS:
            return cls(name, keys)
        if words or kind or len(levels) == 2:
            return cls(name, index, tuple(" ".join(cells[row].split()) for row in first))
        if len(levels) <= min(MOST_CODES, len(cells) / 2) and np.isin(levels, range(10)).all():
            raise InputError(
                f'The column "{name}" holds only {", ".join(f"{n:g}" for n in levels)}. Say '
                "whether these name groups (--groups) or are amounts (--numbers)."
            )
        return cls(name, keys)

    @property
    def regressors(self) -> Array:
        """(N, q): the numbers, or a column of 0 and 1 for each group but the first."""
        column = self.values[:, None]
        return np.asarray(column == np.arange(1, len(self.groups)) if self.groups else column, "f8")


def _numbers(name: str, texts: list[str], kind: Kind | None) -> Array:
    commas = [text for text in texts if "," in text]
    if commas and not has_decimal_commas(texts) and kind is not Kind.GROUPS:
        raise InputError(
            f'In the column "{name}", the comma of "{commas[0]}" may mark decimals or thousands. '
            "Write the numbers with a decimal point and no thousands mark."
        )
    return np.array([float(text.replace(",", ".")) for text in texts])
