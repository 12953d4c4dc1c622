"""Errors whose message is meant for the user: the cause, then the remedy."""


class ImbalanceError(Exception):
    """Shown on the command line as one line, without a traceback."""


class InputError(ImbalanceError, ValueError):
    """A table or an option cannot be used as given."""


class DataError(ImbalanceError):
    """A dataset cannot be had, or is not the one expected."""


class NotApplicable(ImbalanceError, ValueError):
    """A correction or a learner cannot run on these rows. Studies record it as an outcome."""
