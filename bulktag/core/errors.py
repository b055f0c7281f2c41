"""Expected failures. Each message names the file, the cause and what to do."""


class BulktagError(Exception):
    """The work failed part of the way; what was finished is kept."""

    exit_status = 1


class InputError(BulktagError):
    """One input cannot be read; a run goes on with the others."""


class RefusedError(BulktagError):
    """The request was turned down before anything changed."""

    exit_status = 2
