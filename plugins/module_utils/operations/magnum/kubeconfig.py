"""Writes an administrator's kubeconfig. The private key is generated locally and is stored only in that file."""

from __future__ import annotations

import base64
import re
from datetime import datetime, timedelta, timezone
from typing import Any

from ...core.errors import CloudError, Refusal
from ...core.file_output import write_text
from ...core.files import path_of, read_text
from ...core.text import printable
from ...domain.documents.reader import parse_document
from ...providers.openstack.client.magnum import Magnum, Record
from ...providers.openstack.client.magnum_hidden import HIDDEN
from .changes import Changes, MagnumAction

OPTION = "kubeconfig_path"
MODE = 0o600
RENEW_BEFORE = timedelta(days=7)
# Only a file with this header is replaced, so that a user's own kubeconfig is never overwritten.
HEADER = "# Written by clusterops.teardown for a Magnum cluster; a later run may replace it.\n"
# The line that names the cluster which the file is for. Version 1.0 did not write it.
_OWNER = re.compile(r"^# Cluster (\S+) in (.*?)\s*$", re.MULTILINE)


def add_kubeconfig(magnum: Magnum, changes: Changes, path: str) -> None:
    """Adds the action that writes the kubeconfig. Call it after the cluster's other actions are planned."""
    text = _replaceable_text(magnum, changes.before, changes.predicted["name"], path)
    if not (changes.before and _is_current(magnum, changes.before, text)):
        magnum.need_visible_template(changes.before)
        magnum.need_own_project("sign a certificate")
        changes.actions.append(MagnumAction(f"write {path}", lambda wait: _write(magnum, changes.read(), path)))
    elif path_of(path).stat().st_mode & 0o777 != MODE:
        changes.actions.append(MagnumAction(f"make {path} private", lambda wait: path_of(path).chmod(MODE)))


def _place(magnum: Magnum) -> str:
    return printable(f"project {magnum.client.project_id}, region {magnum.client.endpoints.region_name}").strip()


def _replaceable_text(magnum: Magnum, cluster: Record, name: str, path: str) -> str:
    """The file's current text. Refuses if the file is not ours to replace. `cluster` is empty for a new cluster."""
    text = read_text(path, OPTION) if path_of(path).exists() else ""
    if text.strip() and HEADER.strip() not in text:
        problem = "holds something that this collection did not write"
    elif other := _other_cluster(magnum, cluster, name, text):
        problem = f"is the kubeconfig of cluster {other}"
    else:
        return text
    raise Refusal(printable(f"{OPTION}: {path} {problem}."), "Give the cluster a file of its own, or delete that one.")


def _other_cluster(magnum: Magnum, cluster: Record, name: str, text: str) -> str:
    """Names the other cluster that the file is for. Empty if it is for this cluster, or for a deleted one."""
    owner = _OWNER.search(text)
    if not text.strip() or (owner and owner[1] == cluster.get("uuid")):
        return ""
    if owner and owner[2] != _place(magnum):
        return f"{owner[1]} in {owner[2]}"
    others = [other for other in magnum.clusters() if other["uuid"] != cluster.get("uuid")]
    if owner:
        return next((f"{other['name']} ({other['uuid']})" for other in others if other["uuid"] == owner[1]), "")
    try:
        entry = parse_document(text, OPTION)["clusters"][0]
        named, server = str(entry["name"]), entry["cluster"]["server"]
    except (Refusal, LookupError, TypeError):
        return ""  # a damaged file can be replaced
    is_namesakes = server != cluster.get("api_address") and any(o.get("api_address") == server for o in others)
    return f"{named} at {server}" if named != name or is_namesakes else ""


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
    if cluster.get(HIDDEN):
        cluster = {**cluster, "api_address": server["server"]}  # Magnum does not show it, but still shows the CA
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
    _replaceable_text(magnum, cluster, name, path)  # another run may have written the file since the plan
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
        owner = f"# Cluster {cluster['uuid']} in {_place(magnum)}\n"
        write_text(path, HEADER + owner + yaml.safe_dump(config, sort_keys=False), MODE)
    except OSError as error:
        raise CloudError(f"{printable(path)} could not be written: {error.strerror}.") from None
