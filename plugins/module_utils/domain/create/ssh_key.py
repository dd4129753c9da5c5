"""The file with the cluster's private SSH key: where it is, how it is generated, and how it stays out of Git."""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

from ...core.errors import CloudError, MissingLibrary, Refusal
from ...core.file_output import write_text
from ...core.files import path_of, read_bytes
from .inventory_file import inventory_path
from .spec import ClusterSpec

OPTION = "ssh_private_key_path"


def beside(inventory: Path) -> Path:
    return inventory.with_name(f"{inventory.stem.removesuffix('-inventory')}-ssh-key")


def own_key_path(spec: ClusterSpec) -> Path | None:
    """The key whose public half create gives to the nodes. None if the user gave a keypair or a public key."""
    if spec.keypair or spec.ssh_public_key:
        return None
    if spec.ssh_private_key_path:
        return path_of(spec.ssh_private_key_path).absolute()
    inventory = inventory_path(spec.inventory_path, spec.key)
    return inventory and beside(inventory)


def public_half(path: Path) -> str:
    """The public key of the private key at `path`. It generates that file only if it does not exist."""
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
            _ignore_in_git(path)
            write_text(path, text, 0o600)
        key = form.load_ssh_private_key(read_bytes(path, "The SSH key"), None)
    except OSError as error:
        raise CloudError(f"{path} cannot be used: {error.strerror}") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise Refusal(f"{path} is not an OpenSSH private key without a passphrase.", "Set ssh_public_key.") from None
    return key.public_key().public_bytes(form.Encoding.OpenSSH, form.PublicFormat.OpenSSH).decode()


def could_be_committed(path: Path) -> bool:
    """Whether the file is in a Git work tree and is not ignored. Git never counts a tracked file as ignored."""
    try:
        asked = ["git", "check-ignore", "--quiet", "--", f"./{path.name}"]
        return subprocess.run(asked, cwd=path.parent, capture_output=True, check=False).returncode == 1
    except OSError:  # Git is not installed
        return False


def _ignore_in_git(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if could_be_committed(path):
        ignore, pattern = path.with_name(".gitignore"), re.sub(r"([\\*?\[ ])", r"\\\1", path.name)
        is_open_line = ignore.exists() and ignore.read_bytes()[-1:] not in (b"", b"\n")
        with ignore.open("a", encoding="utf-8") as file:
            file.write("\n" * is_open_line + f"/{pattern}\n")
