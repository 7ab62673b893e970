"""The one family of errors that users see.

A message names the cause and the next step, in one line. Each door turns these into its own kind of refusal;
any other exception is a bug, and its text never reaches a client.
"""

import errno
import os

DISK_FULL = "The disk is full. Free some space and try again."


class MunimentError(Exception):
    """Something went wrong that the user can act on."""

    exit_code = 1
    http_status = 400


class BadInput(MunimentError):
    """An argument, a setting or a file is not what it must be."""


class Unconfirmed(MunimentError):
    """Nothing was done, since the person is to be asked first. The message says what about."""

    http_status = 428


class NotFound(MunimentError):
    """The thing asked for does not exist, or is hidden from this caller."""

    http_status = 404


class Forbidden(MunimentError):
    """The caller lacks the grant or the key for this."""

    http_status = 403


class Unavailable(MunimentError):
    """A part that the answer needs is down. Trying again may work."""

    http_status = 503


class VerificationError(MunimentError):
    """Stored data is not what was signed or sealed."""

    exit_code = 2
    http_status = 500


def unexpected(subject: str, error: Exception) -> Unavailable:
    """What to tell of any other exception. Its text could quote a file, so only its kind is named."""
    number = error.errno if isinstance(error, OSError) else None
    if number in (errno.ENOSPC, errno.EDQUOT):
        return Unavailable(DISK_FULL)
    cause = f" ({os.strerror(number)})" if number else ""
    return Unavailable(f"{subject} failed with {type(error).__name__}{cause}. See the engine's log.")
