"""Parses the options of create that hold dictionaries or lists: tags, data volumes, labels and taints."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..core import marks
from ..core.errors import Refusal
from ..core.model import Ref, Resource
from ..core.text import clean, items, printable
from ..domain.create.spec import DataVolume
from ..domain.documents.reader import parse_document
from .create_options import VOLUME_OPTIONS, checked

SHORT_NAME = re.compile(r"[a-z]([a-z0-9-]{0,22}[a-z0-9])?")
MOST_DATA_VOLUMES = 20
_PAIR = re.compile(r"(\w[\w./-]*(?:[ :][\w./-]+)*) *= *(.*)")
# The keys that create writes itself. Others with that prefix, such as cluster-name, are free.
_OUR_KEY = re.compile(
    r"cluster-(owner|released|expires|role|reserved|molecule|unproven|user-data|availability-zones?|named-in-inventory"
    r"|(image|flavor)-(id|name)|(api|tag|own|volume)-.*)"
)
# Kubernetes' rules for the keys and values of labels and taints.
_VALUE = r"[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?"
_DNS_LABEL = r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?"
_KEY = rf"(?:(?=[^/]{{1,253}}/){_DNS_LABEL}(?:\.{_DNS_LABEL})*/)?{_VALUE}"
_LABEL = re.compile(rf"{_KEY}=(?:{_VALUE})?", re.ASCII)
_TAINT = re.compile(rf"{_KEY}(?:=(?:{_VALUE})?)?:(?:NoSchedule|PreferNoSchedule|NoExecute)", re.ASCII)
_LABEL_RULE = (
    "A key or value has up to 63 letters, digits, '-', '_' and '.'; a key may have a prefix like example.com/."
)


def _shown(value: object) -> str:
    return printable(str(value)[:80])


def _parsed(value: object, option: str) -> Any:
    """An AWX survey and `-e name=value` can give only text, so YAML or JSON text is accepted too."""
    return parse_document(value, option) if isinstance(value, str) else value


def _pairs(value: object, option: str) -> dict[str, str]:
    """Reads `team=a,env=b`, or a list of such pairs. Returns nothing for any other form."""
    entries = value if isinstance(value, list) else re.split(r"[,\r\n]", value) if isinstance(value, str) else []
    matches = [_PAIR.fullmatch(clean(entry)) for entry in entries if clean(entry)]
    pairs: dict[str, str] = {}
    for match in filter(None, matches) if all(matches) else ():
        if pairs.setdefault(match[1], match[2]) != match[2]:
            raise Refusal(f"{option} sets {_shown(match[1])} twice.", "Keep one of the two values.")
    return pairs


def _dictionary(value: object, option: str, example: str) -> dict[str, str]:
    value = _pairs(value, option) or _parsed(value, option)
    if not isinstance(value, Mapping) or any(isinstance(inner, (Mapping, list)) for inner in value.values()):
        raise Refusal(f"{option} takes a dictionary of keys and text values.", f"Write it as {example}.")
    found = {
        clean(key): str(inner).lower() if isinstance(inner, bool) else clean(inner) for key, inner in value.items()
    }
    if len(found) < len(value):
        raise Refusal(f"{option} has two keys that differ only in the spaces around them.", "Keep one of them.")
    return found


def _read_as(key: str, value: str) -> list[marks.Mark]:
    """The marks that a teardown would see in this pair, written as a tag or as metadata."""
    carrier = Resource("", Ref("", ""), tags=(f"{key}={value}",), metadata={key: value})
    return list(marks.marks_of(carrier))


def resource_tags(value: object) -> dict[str, str]:
    """Checks what holds on every cloud. Each backend checks its own limits."""
    tags = _dictionary(value, "resource_tags", '{team: payments, cost-center: "4711"}')
    lowered = [key.lower() for key in tags]
    for key, text in tags.items():
        tag = f"{key}={text}"
        if not key or "=" in key or not tag.isprintable():
            problem, fix = "cannot be written as key=value", "Give a key without '=', and a value of one line."
        elif lowered.count(key.lower()) > 1:
            problem, fix = "differs from another key only in case, which clouds ignore", "Keep one of the two."
        elif any(mark.is_keep_mark for mark in _read_as(key, text)):
            problem = "reads as a mark that keeps a resource, so it would decide what a teardown deletes"
            fix = "Reword it. To keep the cluster, set protect=true; to keep parts of it, use retain."
        elif any(_OUR_KEY.fullmatch(mark.key) for mark in _read_as(key, text)):
            problem = "reads as a mark that says which cluster a resource belongs to, or how it was made"
            fix = "Choose another key, such as cluster or k8s-cluster."
        else:
            continue
        raise Refusal(f"resource_tags: '{_shown(tag)}' {problem}.", fix)
    return tags


def data_volumes(value: object, option: str) -> tuple[DataVolume, ...]:
    entries = _parsed(value, option)
    fix = "Write it as [{name: data, size: 100, type: ssd}]. The size is in GiB, and the type is optional."
    if not isinstance(entries, list) or not all(isinstance(entry, Mapping) for entry in entries):
        raise Refusal(f"{option} takes a list of volumes, each with a name and a size.", fix)
    if len(entries) > MOST_DATA_VOLUMES:
        raise Refusal(f"{option} lists {len(entries)} volumes.", f"Give a node at most {MOST_DATA_VOLUMES}.")
    volumes: dict[str, DataVolume] = {}
    for number, raw in enumerate(entries, 1):
        where = f"Entry {number} of {option}"
        entry = checked(raw, VOLUME_OPTIONS, where)
        name = entry.get("name", "")
        if not SHORT_NAME.fullmatch(name) or name in ("root", *volumes):
            raise Refusal(
                f"{where} cannot be named '{_shown(name)}'." if name else f"{where} has no name.",
                "Use up to 24 lower-case letters, digits and hyphens, starting with a letter, once each, and not root.",
            )
        if entry.get("size", 0) < 1:
            raise Refusal(f"{where} needs a size of at least 1.", fix)
        volumes[name] = DataVolume(**entry)
    return tuple(volumes.values())


def node_labels(value: object, option: str) -> dict[str, str]:
    labels = _dictionary(value, option, "{example.com/tier: storage}")
    for key, text in labels.items():
        if not _LABEL.fullmatch(f"{key}={text}"):
            raise Refusal(f"{option}: '{_shown(key)}: {_shown(text)}' is not a Kubernetes label.", _LABEL_RULE)
    return labels


def node_taints(value: object, option: str) -> tuple[str, ...]:
    """Accepts kubectl's form of a taint, and the form in a Node's manifest."""
    fix = "Write it as [dedicated=gpu:NoSchedule]. The effects are NoSchedule, PreferNoSchedule and NoExecute."
    if not isinstance(value, (list, str)):
        raise Refusal(f"{option} takes a list of taints.", fix)
    taints = items([_taint_text(entry) for entry in value] if isinstance(value, list) else value)
    for taint in taints:
        if not _TAINT.fullmatch(taint):
            raise Refusal(f"{option}: '{_shown(taint)}' is not a Kubernetes taint.", f"{fix} {_LABEL_RULE}")
    return taints


def _taint_text(entry: object) -> object:
    if not isinstance(entry, Mapping) or not {"key", "effect"} <= entry.keys() <= {"key", "value", "effect"}:
        return entry
    value = entry.get("value")
    text = str(value).lower() if isinstance(value, bool) else clean(value)
    return f"{entry['key']}{'=' * bool(text)}{text}:{entry['effect']}"
