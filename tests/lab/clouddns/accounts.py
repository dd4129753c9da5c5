"""Service accounts, and the OAuth 2 exchange of a signed assertion for an access token."""

from __future__ import annotations

import base64
import json
import secrets
import time
from dataclasses import dataclass, field
from functools import cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from .errors import ApiError


@cache
def private_key(label: str = "registered") -> rsa.RSAPrivateKey:
    """Returns a cached key for each label, because generating one is slow."""
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def pem(key: rsa.RSAPrivateKey) -> str:
    encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return key.private_bytes(encoding, layout, serialization.NoEncryption()).decode()


def _decode(part: str) -> bytes:
    return base64.urlsafe_b64decode(part + "=" * (-len(part) % 4))


class InvalidGrant(Exception):
    pass


@dataclass
class Account:
    project: str
    token_uri: str
    revoked: bool = False
    tokens: dict[str, list[str]] = field(default_factory=dict)  # token -> scopes

    @property
    def email(self) -> str:
        return f"teardown@{self.project}.iam.example.test"

    def key_file(self) -> dict[str, str]:
        """Only the fields that AWX writes."""
        return {
            "type": "service_account",
            "project_id": self.project,
            "client_email": self.email,
            "private_key": pem(private_key()),
            "token_uri": self.token_uri,
        }

    def issue(self, scope: str = "https://www.googleapis.com/auth/cloud-platform") -> str:
        token = "stand-in." + secrets.token_urlsafe(24)
        self.tokens[token] = scope.split()
        return token


class Accounts:
    def __init__(self) -> None:
        self.by_email: dict[str, Account] = {}

    def exchange(self, form: dict[str, str]) -> dict[str, object]:
        if form.get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer":
            raise InvalidGrant("Unsupported grant type.")
        try:
            header, payload, signature = form.get("assertion", "").split(".")
            claims = json.loads(_decode(payload))
            signed = f"{header}.{payload}".encode()
            private_key().public_key().verify(_decode(signature), signed, padding.PKCS1v15(), hashes.SHA256())
        except (ValueError, InvalidSignature):
            raise InvalidGrant("Invalid JWT Signature.") from None
        account = self.by_email.get(claims.get("iss"))
        if account is None:
            raise InvalidGrant("Invalid grant: account not found")
        if account.revoked:
            raise InvalidGrant("Invalid JWT Signature.")
        if claims.get("exp", 0) < time.time():
            raise InvalidGrant("Invalid JWT: Token must be a short-lived token.")
        return {"access_token": account.issue(claims.get("scope", "")), "expires_in": 3599, "token_type": "Bearer"}

    def authenticate(self, header: str, accepted_scopes: list[str]) -> Account:
        token = header.removeprefix("Bearer ")
        for account in list(self.by_email.values()):
            if (scopes := account.tokens.get(token)) is not None:
                if not set(scopes) & set(accepted_scopes):
                    raise ApiError(403, "insufficientPermissions", "Request had insufficient authentication scopes.")
                return account
        raise ApiError(401, "authError", "Request had invalid authentication credentials.")
