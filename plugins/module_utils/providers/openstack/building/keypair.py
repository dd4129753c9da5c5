"""The keypair of new servers: the user's own, one from their public key, or one made for the cluster."""

from __future__ import annotations

import sys
from pathlib import Path

from ....core import marks
from ....core.errors import CloudError, MissingLibrary, Refusal
from ....core.files import write_text
from ....core.model import Ref
from ....core.text import printable, some
from ....creation.builder import Change
from ....creation.kubespray import inventory_path
from ..client import segment
from .site import Site, refuse_change

KEY = ("keypair", "keypair")


class Keypair:
    def __init__(self, site: Site) -> None:
        self.site, self.spec = site, site.spec
        self.own_name = marks.hashed_name(site.client.project_id, site.spec.key, "key")
        self.existing = site.inventory.get(Ref("keypair", self.own_name))
        inventory = inventory_path(site.spec)
        self.private_file: Path | None = None
        if inventory and not (self.spec.keypair or self.spec.ssh_public_key):
            self.private_file = inventory.with_name(f"{inventory.stem.removesuffix('-inventory')}-ssh-key")
        has_key = self.spec.ssh_public_key or self.private_file or self.existing
        self.name = self.spec.keypair or (self.own_name if has_key else "")

    def plan(self, for_new_servers: bool) -> None:
        site = self.site
        if self.existing and self.spec.ssh_public_key:
            record = site.client.get("nova", f"/os-keypairs/{segment(self.own_name)}")["keypair"]
            if record["public_key"].split()[:2] != self.spec.ssh_public_key.split():
                refuse_change("ssh_public_key", self.existing, f"the key {record['fingerprint']}", "this one")
        if not for_new_servers:
            return
        if not self.name:
            site.warnings.append("The servers get no SSH key. Set ssh_public_key, keypair or inventory_path for one.")
        elif self.spec.keypair and Ref("keypair", self.name) not in site.inventory:
            names = some((keypair.name for keypair in site.inventory.of_kind("keypair")), 10) or "none"
            raise Refusal(printable(f"keypair '{self.name}' was not found."), printable(f"This user has: {names}."))
        elif not (self.spec.keypair or self.existing):
            if self.private_file and self.private_file.exists():
                _public_half(self.private_file)
            site.needs["keypair"] += 1
            site.changes.append(Change(KEY, "create", "keypair", self.name, self._import))

    def _import(self) -> None:
        if any(record["name"] == self.name for record in self.site.kinds["keypair"].records()):
            return
        public_key = _public_half(self.private_file) if self.private_file else self.spec.ssh_public_key
        body = {"keypair": {"name": self.name, "public_key": public_key}}
        self.site.client.request("nova", "POST", "/os-keypairs", body)


def _public_half(path: Path) -> str:
    """Makes the private key if there is none. One that exists is never replaced."""
    try:
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives import serialization as form
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    except ImportError:
        raise MissingLibrary("cryptography", "make an SSH key", sys.executable) from None
    try:
        if not path.exists():
            new = Ed25519PrivateKey.generate()
            text = new.private_bytes(form.Encoding.PEM, form.PrivateFormat.OpenSSH, form.NoEncryption()).decode()
            write_text(path, text, 0o600)
        key = form.load_ssh_private_key(path.read_bytes(), None)
    except OSError as error:
        raise CloudError(f"{path} cannot be used: {error.strerror}") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise Refusal(f"{path} is not an OpenSSH private key without a passphrase.", "Set ssh_public_key.") from None
    return key.public_key().public_bytes(form.Encoding.OpenSSH, form.PublicFormat.OpenSSH).decode()
