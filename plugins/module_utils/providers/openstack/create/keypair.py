"""The keypair of new servers: the user's own, one from their public key, or one made for the cluster."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import NoReturn

from ....core.errors import CloudError, MissingLibrary, Refusal
from ....core.files import read_bytes, write_text
from ....core.model import Ref
from ....core.outputs import check_outputs
from ....core.text import printable, some
from ....domain.create.builder import Change
from ....domain.create.kubespray import inventory_path
from .build_state import BuildState, refuse_change

KEY = ("keypair", "keypair")
# The comment on a public key that the user gave. Its private half is not looked for beside the inventory.
GIVEN = "ssh_public_key"


class Keypair:
    def __init__(self, site: BuildState) -> None:
        self.site, self.spec = site, site.spec
        self.own_name = site.keypair_name
        self.existing = site.graph.get(Ref("keypair", self.own_name))
        graph = inventory_path(site.spec)
        self.private_file: Path | None = None
        if graph and not (self.spec.keypair or self.spec.ssh_public_key):
            self.private_file = graph.with_name(f"{graph.stem.removesuffix('-inventory')}-ssh-key")
        has_key = self.spec.ssh_public_key or self.private_file or self.existing
        self.name = self.spec.keypair or (self.own_name if has_key else "")

    def plan(self, for_new_servers: bool) -> None:
        site = self.site
        servers = [server for _, server in site.node_parts("server") if server.facts.get("key_name") == self.own_name]
        if self.existing and not self.spec.keypair and self._holds_another_key(bool(servers)):
            if servers and self.spec.ssh_public_key:
                refuse_change("ssh_public_key", self.existing, f"the key {self.existing.seen_description}", "this one")
            if servers:
                self._refuse_lost_key(servers[0].label)
            # No server has it yet, so it is replaced.
            site.broken.add(self.existing.ref)
            self.existing = None
        elif servers and for_new_servers and not self.existing and self.private_file and not self.private_file.exists():
            self._refuse_lost_key(servers[0].label)
        if not for_new_servers:
            return
        if not self.name:
            site.warnings.append("The servers get no SSH key. Set ssh_public_key, keypair or inventory_path for one.")
        elif self.spec.keypair and Ref("keypair", self.name) not in site.graph:
            names = some((keypair.name for keypair in site.graph.of_kind("keypair")), 10) or "none"
            raise Refusal(printable(f"keypair '{self.name}' was not found."), printable(f"This user has: {names}."))
        elif not (self.spec.keypair or self.existing):
            if self.private_file and self.private_file.exists():
                _public_half(self.private_file)
            elif self.private_file:
                check_outputs({**self.spec.options, "The SSH key": self.private_file}, "The SSH key")
            site.needs["keypair"] += 1
            site.changes.append(Change(KEY, "create", "keypair", self.name, self._import))

    def _stored_key(self) -> list[str]:
        """Its type, its text and any comment. Empty when there is no such keypair."""
        records = self.site.kinds["keypair"].records()
        return next((record["public_key"].split() for record in records if record["name"] == self.own_name), [])

    def _holds_another_key(self, in_use: bool) -> bool:
        stored = self._stored_key()
        if self.spec.ssh_public_key:
            return stored[:2] != self.spec.ssh_public_key.split()
        if not self.private_file:
            return False
        if stored[2:] == [GIVEN] or (stored[:1] != ["ssh-ed25519"] and not self.private_file.exists()):
            self.private_file = None
            return False
        try:
            return not self.private_file.exists() or stored[:2] != _public_half(self.private_file).split()
        except Refusal:
            if in_use:  # its owner may have given it a passphrase since
                return False
            raise

    def _refuse_lost_key(self, server: str) -> NoReturn:
        raise Refusal(
            printable(
                f"The {server} was made with keypair {self.own_name}, whose private key is not in {self.private_file}."
            ),
            "Put the key there, or set inventory_path to its folder. If you keep it elsewhere, "
            f"set keypair={self.own_name}. If it is lost, delete the cluster and create it again.",
        )

    def _import(self) -> None:
        public_key = _public_half(self.private_file) if self.private_file else f"{self.spec.ssh_public_key} {GIVEN}"
        stored = self._stored_key()
        if stored and stored[:2] != public_key.split()[:2]:
            raise CloudError("a keypair of that name holds another key")
        if not stored:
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
        key = form.load_ssh_private_key(read_bytes(path, "The SSH key"), None)
    except OSError as error:
        raise CloudError(f"{path} cannot be used: {error.strerror}") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise Refusal(f"{path} is not an OpenSSH private key without a passphrase.", "Set ssh_public_key.") from None
    return key.public_key().public_bytes(form.Encoding.OpenSSH, form.PublicFormat.OpenSSH).decode()
