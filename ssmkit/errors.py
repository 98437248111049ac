"""The errors that ssmkit raises on purpose."""


class InputError(ValueError):
    """A mistake that the user can mend. Its message names the cause and the remedy."""


class CancelledError(Exception):
    """The work was stopped on request. What was finished is kept."""
