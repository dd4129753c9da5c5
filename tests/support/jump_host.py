"""An SSH server on loopback that only forwards connections, and only to loopback."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import asyncssh


@contextmanager
def jump_host(name: str, config: Path) -> Iterator[list[int]]:
    """Writes an ssh_config in which `name` is this server. Yields the ports that it has forwarded to so far."""
    forwarded: list[int] = []
    host_key, user_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))

    class Server(asyncssh.SSHServer):
        def connection_requested(self, dest_host: str, dest_port: int, orig_host: str, orig_port: int) -> bool:
            forwarded.append(dest_port)
            return dest_host == "127.0.0.1"

    async def listen() -> asyncssh.SSHAcceptor:
        users = asyncssh.import_authorized_keys(user_key.export_public_key().decode())
        return await asyncssh.create_server(
            Server, "127.0.0.1", 0, server_host_keys=[host_key], authorized_client_keys=users, gss_host=None
        )

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(listen())
    key, known = config.with_name("jump-key"), config.with_name("known_hosts")
    key.touch(0o600)
    key.write_bytes(user_key.export_private_key())
    known.write_text(f"{name} {host_key.export_public_key().decode()}")
    settings = {"HostName": "127.0.0.1", "Port": server.get_port(), "HostKeyAlias": name, "IdentityFile": key}
    settings |= {"UserKnownHostsFile": known, "IdentitiesOnly": "yes", "BatchMode": "yes"}
    config.write_text("".join(f"{setting} {value}\n" for setting, value in settings.items()))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield forwarded
    finally:
        loop.call_soon_threadsafe(server.close)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
