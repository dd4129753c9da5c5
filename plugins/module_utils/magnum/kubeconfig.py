"""An administrator's kubeconfig. The private key is made here and never leaves the file."""

from __future__ import annotations

import base64
from datetime import datetime, timedelta, timezone
from typing import Any

from ..core.errors import CloudError, Refusal
from ..core.files import path_of, read_text, write_text
from ..core.text import printable
from ..documents.reader import parse_document
from .api import Magnum, Record
from .changes import Action, Changes

OPTION = "kubeconfig_path"
MODE = 0o600
RENEW_BEFORE = timedelta(days=7)
# Tells a file that may be replaced from one that holds the user's other clusters.
HEADER = "# Written by clusterops.teardown for a Magnum cluster; a later run may replace it.\n"


def add_kubeconfig(magnum: Magnum, changes: Changes, path: str) -> None:
    """Call it once the cluster's other actions are planned."""
    text = read_text(path, OPTION) if path_of(path).exists() else ""
    if text.strip() and HEADER.strip() not in text:
        raise Refusal(
            f"{OPTION}: {printable(path)} holds something that this collection did not write.",
            "Give the cluster a file of its own.",
        )
    if not (changes.before and _is_current(magnum, changes.before, text)):
        magnum.need_own_project("sign a certificate")
        changes.actions.append(Action(f"write {path}", lambda wait: _write(magnum, changes.read(), path)))
    elif path_of(path).stat().st_mode & 0o777 != MODE:
        changes.actions.append(Action(f"make {path} private", lambda wait: path_of(path).chmod(MODE)))


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _server(magnum: Magnum, cluster: Record) -> dict[str, str]:
    address = cluster.get("api_address") or ""
    if not address.startswith("https://"):
        return {"server": address}
    authority = magnum.get(f"/certificates/{cluster['uuid']}").get("pem", "")
    return {"server": address, "certificate-authority-data": _encoded(authority)}


def _is_current(magnum: Magnum, cluster: Record, text: str) -> bool:
    from cryptography import x509

    try:
        config = parse_document(text, OPTION)
        server, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        if server["server"].startswith("https://"):
            signed = x509.load_pem_x509_certificate(base64.b64decode(user["client-certificate-data"]))
            end = getattr(signed, "not_valid_after_utc", None) or signed.not_valid_after.replace(tzinfo=timezone.utc)
            if end - RENEW_BEFORE < datetime.now(timezone.utc) or not user["client-key-data"]:
                return False
        complete = config["current-context"]
    except (Refusal, LookupError, TypeError, ValueError, AttributeError):
        return False
    return bool(complete) and server == _server(magnum, cluster)


def _administrator(magnum: Magnum, cluster: Record) -> dict[str, str]:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    names = {x509.NameOID.COMMON_NAME: "admin", x509.NameOID.ORGANIZATION_NAME: "system:masters"}
    subject = x509.Name([x509.NameAttribute(oid, value) for oid, value in names.items()])
    request = x509.CertificateSigningRequestBuilder().subject_name(subject).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    body = {"cluster_uuid": cluster["uuid"], "csr": request.public_bytes(pem).decode()}
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return {
        "client-certificate-data": _encoded(magnum.write("POST", "/certificates", body)["pem"]),
        "client-key-data": _encoded(private.decode()),
    }


def _write(magnum: Magnum, cluster: Record, path: str) -> None:
    import yaml

    if not cluster.get("api_address"):
        raise CloudError("Magnum shows no API address for the cluster, so no kubeconfig can be written yet.")
    name, server = cluster["name"], _server(magnum, cluster)
    user = _administrator(magnum, cluster) if "certificate-authority-data" in server else {}
    config: dict[str, Any] = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": name, "cluster": server}],
        "users": [{"name": f"{name}-admin", "user": user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": f"{name}-admin"}}],
        "current-context": name,
    }
    try:
        write_text(path, HEADER + yaml.safe_dump(config, sort_keys=False), MODE)
    except OSError as error:
        raise CloudError(f"{printable(path)} could not be written: {error.strerror}.") from None
