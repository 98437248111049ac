"""The kinds of export. The command line imports this before NumPy."""

from enum import StrEnum


class Format(StrEnum):
    SHAPEWORKS = "shapeworks"
    STATISMO = "statismo"
    SALT = "salt"
    MARKUPS = "markups"
    CSV = "csv"
    LABELS = "labels"


# The file that the other tool opens, where there is one.
MAIN_FILES = {
    Format.SHAPEWORKS: "project.swproj",
    Format.STATISMO: "model.h5",
    Format.SALT: "groups.csv",
    Format.CSV: "subjects.csv",
}
# For the formats that can take a subset of the vertices. 0 is all of them.
DEFAULT_POINTS = {Format.SHAPEWORKS: 1024, Format.MARKUPS: 256, Format.CSV: 0}
