"""Errors, in the classes that decide what happens next. Clients translate SDK errors into these."""

from __future__ import annotations

from enum import Enum

from .text import printable


class TeardownError(Exception):
    """Its text is fit to show: it names the cause and holds no secret."""


class Refusal(TeardownError):
    """The run does not start. The text says what was found and what to do."""

    def __init__(self, cause: str, fix: str = "") -> None:
        self.cause, self.fix = cause, fix
        super().__init__(" ".join(part for part in (cause, "Nothing was changed.", fix) if part))


class Fault(str, Enum):
    """Why a provider cannot be used."""

    WRONG_SECRET = "wrong_secret"
    EXPIRED_OR_REVOKED = "expired_or_revoked"
    UNKNOWN_PROJECT = "unknown_project"
    UNTRUSTED_CERTIFICATE = "untrusted_certificate"
    UNREACHABLE = "unreachable"
    MISSING_RIGHT = "missing_right"
    MISCONFIGURED = "misconfigured"


class AccessFault(Refusal):
    # The run's other providers, whose logins worked.
    logged_in: tuple[str, ...] = ()

    def __init__(self, fault: Fault, cause: str, fix: str = "") -> None:
        self.fault = fault
        super().__init__(cause, fix)


def misconfigured(cause: str, fix: str = "Correct that and run again.") -> AccessFault:
    """The error for a bad connection setting. `cause` may quote user input, and need not end in a full stop."""
    return AccessFault(Fault.MISCONFIGURED, printable(cause.rstrip(".") + "."), printable(fix))


class MissingLibrary(Refusal):
    def __init__(self, package: str, purpose: str, python: str) -> None:
        self.package, self.purpose = package, purpose
        super().__init__(
            f"The Python library {package} is needed to {purpose}, and {python} cannot import it.",
            f"Install it: {python} -m pip install {package}",
        )


class CloudError(TeardownError):
    """A request failed, and repeating it would not help."""


class Gone(CloudError):
    """404. On a delete, that is done."""


class Forbidden(CloudError):
    """403. Never retried."""


class Blocked(CloudError):
    """A conflict that cannot pass, such as a locked server."""


class Retryable(CloudError):
    """429, 5xx, a lost connection or an unreadable reply."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Conflict(Retryable):
    """409. If it lasts, the cloud is listed again, in case something new is in the way."""


class Outdated(Conflict):
    """412. The step starts again from its fresh read."""


class Stale(TeardownError):
    """The cloud no longer matches what was judged: stop, list and judge again."""


class WriteRefused(TeardownError):
    """Our own client layer would not send a write."""


def describe(error: BaseException) -> str:
    """An unexpected error's text may quote anything, a secret too, so only its class is shown."""
    if isinstance(error, TeardownError):
        return str(error)
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    where = f" in {trace.tb_frame.f_code.co_name}, line {trace.tb_lineno}" if trace else ""
    return f"unexpected {type(error).__name__}{where}"
