"""The error that the command line shows as one message, without a traceback."""


class PosencError(Exception):
    """Something that the user can put right. The message names the cause."""
