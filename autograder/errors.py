"""The errors that the command line shows as one message, without a traceback."""

import errno

REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "Free some space, and run this again."),
    **dict.fromkeys(
        (errno.EACCES, errno.EPERM, errno.EROFS),
        "Give yourself the right to use it and its folder, and run this again.",
    ),
}


class PosencError(Exception):
    """Something that the user can put right. The message names the cause."""


def in_words(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.filename:
        return str(error)
    remedy = REMEDIES.get(error.errno or 0, "")
    return f"Cannot use {error.filename}: {error.strerror}. {remedy}".strip()
