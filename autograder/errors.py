"""The errors that the command line shows as one message, without a traceback."""

import errno

NO_SPACE = "Free some space, and run this again."
NO_RIGHT = "Give yourself the right to use it and its folder, and run this again."
REMEDIES = {
    errno.ENOSPC: NO_SPACE,
    errno.EDQUOT: NO_SPACE,
    errno.EACCES: NO_RIGHT,
    errno.EPERM: NO_RIGHT,
    errno.EROFS: "Copy the folder to a disk that can be written to.",
}


class PosencError(Exception):
    """Something that the user can put right. The message names the cause."""


def in_words(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.filename:
        return str(error)
    remedy = REMEDIES.get(error.errno or 0, "")
    return f"Cannot use {error.filename}: {error.strerror}. {remedy}".strip()
