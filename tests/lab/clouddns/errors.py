"""Google's error replies."""

from __future__ import annotations

from typing import Any


class ApiError(Exception):
    def __init__(self, status: int, reason: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.reason, self.headers = status, reason, headers or {}

    def body(self) -> dict[str, Any]:
        detail = {"message": str(self), "domain": "global", "reason": self.reason}
        return {"error": {"code": self.status, "message": str(self), "errors": [detail]}}


def not_found(parameter: str, name: str) -> ApiError:
    return ApiError(404, "notFound", f"The '{parameter}' resource named '{name}' does not exist.")


def invalid(parameter: str, value: object) -> ApiError:
    return ApiError(400, "invalid", f"Invalid value for '{parameter}': '{value}'")


def over_quota(quota: str) -> ApiError:
    return ApiError(403, "quotaExceeded", f"The change would exceed quota for '{quota}'.")
