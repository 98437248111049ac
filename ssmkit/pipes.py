"""How ssmkit's processes start, talk and end. Importing this loads nothing heavy."""

import os
import sys
from typing import BinaryIO

# Many subjects at once beat many threads on one, and sums then always add up in the same order.
ONE_THREAD = dict.fromkeys(
    (
        "OPENBLAS_NUM_THREADS",
        "OMP_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
    ),
    "1",
)


def private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output, taken out of the libraries' reach.

    What a library prints goes to standard error instead. On Windows, loading one would also hang
    while a thread waits on standard input.
    """
    sys.stdout.flush()
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes
