"""The error classes. An error's class decides whether a request is retried. Clients translate SDK errors to them."""

from __future__ import annotations

from enum import Enum

from .text import printable


class TeardownError(Exception):
    """The base of our errors. The message is shown to users, so it names the cause and contains no secret."""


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
    # The names of the other providers that had logged in before this one failed.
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
    """HTTP 404. For a delete, it counts as success."""


class Forbidden(CloudError):
    """403. Never retried."""


class NeedsRole(Forbidden):
    """A service is closed to this login, though the project's members can use it. The text says how to get in."""


class Blocked(CloudError):
    """A conflict that waiting cannot resolve, such as a locked server."""


class Retryable(CloudError):
    """429, 5xx, a lost connection or an unreadable reply."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        # Set when `retrying` has stopped repeating the request, so that an outer `retrying` does not start again.
        self.given_up = False

    def about(self, subject: str) -> Retryable:
        """The same error, with a message that starts with `subject`."""
        self.args = (f"{subject}: {self}",)
        return self


class Unreachable(Retryable):
    """The connection was refused or never made. A login or a listing gives up on it soon."""


class Slow(Retryable):
    """The service took the request, but did not answer in time; or a gateway said so. It gets until the deadline."""


class RateLimited(Slow):
    """429, or another error with a Retry-After header."""


class Conflict(Retryable):
    """409. If it lasts, the cloud is listed again, in case something new is in the way."""


class Outdated(Conflict):
    """HTTP 412: the resource changed after it was read. The step reads it again and retries."""


class Stale(TeardownError):
    """The cloud has changed since the plan was made. The engine stops, lists again and makes a new plan."""


class WriteRefused(TeardownError):
    """WriteGuard refused a write, because this is check mode or the playbook was stopped."""


def describe(error: BaseException) -> str:
    """Returns text that is safe to show. An unexpected error may quote a secret, so its message is left out."""
    if isinstance(error, TeardownError):
        return str(error)
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    where = f" in {trace.tb_frame.f_code.co_name}, line {trace.tb_lineno}" if trace else ""
    return f"unexpected {type(error).__name__}{where}"
