"""The keypair of new servers: the user's own, one from their public key, or one made for the cluster."""

from __future__ import annotations

from typing import NoReturn

from ....core.errors import CloudError, Refusal
from ....core.model import Ref
from ....core.text import printable, some
from ....domain.create.backend import PlannedChange
from ....domain.create.ssh_key import OPTION, own_key_path, public_half
from ....domain.openstack import kinds
from ....domain.run_files import RunFiles
from .parts import refuse_change
from .state import CreateState

KEY = (kinds.KEYPAIR, "keypair")
# The comment that we add to a key from ssh_public_key. It tells a later run not to look for a private key file.
GIVEN = "ssh_public_key"


class Keypair:
    def __init__(self, state: CreateState) -> None:
        self.state, self.spec = state, state.spec
        self.own_name = state.keypair_name
        self.existing = state.graph.get(Ref(kinds.KEYPAIR, self.own_name))
        self.private_file = own_key_path(state.spec)
        has_key = self.spec.ssh_public_key or self.private_file or self.existing
        self.name = self.spec.keypair or (self.own_name if has_key else "")

    def plan(self, for_new_servers: bool) -> None:
        state = self.state
        servers = [
            server for _, server in state.node_parts(kinds.SERVER) if server.facts.get("key_name") == self.own_name
        ]
        if self.existing and not self.spec.keypair and self._holds_another_key(bool(servers)):
            if servers and self.spec.ssh_public_key:
                refuse_change("ssh_public_key", self.existing, f"the key {self.existing.seen_description}", "this one")
            if servers:
                self._refuse_lost_key(servers[0].label)
            # No server uses the old keypair yet, so it can be replaced.
            state.broken.add(self.existing.ref)
            self.existing = None
        elif servers and for_new_servers and not self.existing and self.private_file and not self.private_file.exists():
            self._refuse_lost_key(servers[0].label)
        if not for_new_servers:
            return
        if not self.name:
            state.warnings.append("The servers get no SSH key. Set ssh_public_key, keypair or inventory_path for one.")
        elif self.spec.keypair and Ref(kinds.KEYPAIR, self.name) not in state.graph:
            names = some((keypair.name for keypair in state.graph.of_kind(kinds.KEYPAIR)), 10) or "none"
            raise Refusal(printable(f"keypair '{self.name}' was not found."), printable(f"This user has: {names}."))
        elif not (self.spec.keypair or self.existing):
            if self.private_file and self.private_file.exists():
                public_half(self.private_file)
            elif self.private_file:
                self.spec.settings.of(RunFiles).with_file(OPTION, self.private_file).check_outputs(OPTION)
            state.needs[kinds.KEYPAIR] += 1
            detail = f"private key in {self.private_file}" if self.private_file else "from ssh_public_key"
            state.changes.append(PlannedChange(KEY, "create", kinds.KEYPAIR, self.name, self._import, (), detail))

    def _stored_key(self) -> list[str]:
        """The keypair's public key as [type, key, comment]. Empty if the keypair does not exist."""
        records = self.state.kinds[kinds.KEYPAIR].records()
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
            return not self.private_file.exists() or stored[:2] != public_half(self.private_file).split()
        except Refusal:
            if in_use:  # the user may have added a passphrase to the file
                return False
            raise

    def _refuse_lost_key(self, server: str) -> NoReturn:
        raise Refusal(
            printable(
                f"The {server} was made with keypair {self.own_name}, whose private key is not in {self.private_file}."
            ),
            f"Put the key there, or set {OPTION} to where it is. If you keep it elsewhere, "
            f"set keypair={self.own_name}. If it is lost, delete the cluster and create it again.",
        )

    def _import(self) -> None:
        public_key = public_half(self.private_file) if self.private_file else f"{self.spec.ssh_public_key} {GIVEN}"
        stored = self._stored_key()
        if stored and stored[:2] != public_key.split()[:2]:
            raise CloudError("a keypair of that name holds another key")
        if not stored:
            body = {"keypair": {"name": self.name, "public_key": public_key}}
            self.state.client.request("nova", "POST", "/os-keypairs", body)
