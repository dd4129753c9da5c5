"""Two SSH servers on loopback that stand in for a cluster's nodes and its bastion. They run no command."""

from __future__ import annotations

import asyncio
import os
import shlex
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import asyncssh

from tests.support.environment import BIN

USER = "ubuntu"
# An option's first value wins, so no caller can reach another address or port, keep a connection open, or offer the
# developer's keys.
_SSH = """#!/bin/sh
echo "$*" >> {calls}
port={bastion}
for argument; do case $argument in 10.*) port={node};; esac; done
exec {ssh} -F /dev/null -o HostName=127.0.0.1 -o Port=$port -o ControlPath=none -o IdentityFile=none \\
  -o BatchMode=yes -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no "$@"
"""


@dataclass
class SshNodes:
    folder: Path
    # Each command that a server was sent, after "node: " or "bastion: ".
    commands: list[str] = field(default_factory=list)
    hops: int = 0
    # How many logins to refuse first, as a node does until cloud-init has installed the key.
    refusals: int = 0

    @property
    def env(self) -> dict[str, str]:
        """With this, `ssh` reaches the node server for an address in 10.0.0.0/8, and the bastion for any other."""
        return {"PATH": os.pathsep.join([str(self.folder), str(BIN), os.environ["PATH"]])}

    @property
    def calls(self) -> list[str]:
        """The arguments of each run of ssh, which still have the real addresses."""
        return (self.folder / "calls").read_text().splitlines()


@contextmanager
def ssh_nodes(folder: Path, public_keys: Callable[[], Iterable[str]]) -> Iterator[SshNodes]:
    """The servers admit the user `ubuntu` with one of `public_keys`, which they ask for at each login."""
    nodes, ports = SshNodes(folder), {}

    class Server(asyncssh.SSHServer):
        def public_key_auth_supported(self) -> bool:
            return True

        def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
            nodes.refusals -= 1
            known = [asyncssh.import_public_key(text).public_data for text in public_keys()]
            return nodes.refusals < 0 and username == USER and key.public_data in known

        def connection_requested(self, dest_host: str, dest_port: int, orig_host: str, orig_port: int) -> bool:
            nodes.hops += 1
            return (dest_host, dest_port) == ("127.0.0.1", ports["node"])

    async def listen(name: str) -> asyncssh.SSHAcceptor:
        def answer(process: asyncssh.SSHServerProcess) -> None:
            nodes.commands.append(f"{name}: {process.command or 'a shell'}")
            process.exit(0)

        keys = [asyncssh.generate_private_key("ssh-ed25519")]
        server = await asyncssh.create_server(
            Server, "127.0.0.1", 0, server_host_keys=keys, process_factory=answer, gss_host=None
        )
        ports[name] = server.get_port()
        return server

    loop = asyncio.new_event_loop()
    servers = [loop.run_until_complete(listen(name)) for name in ("node", "bastion")]
    folder.mkdir()
    script = _SSH.format(calls=shlex.quote(str(folder / "calls")), ssh=shutil.which("ssh"), **ports)
    (folder / "ssh").write_text(script)
    (folder / "ssh").chmod(0o755)
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield nodes
    finally:
        for server in servers:
            loop.call_soon_threadsafe(server.close)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
