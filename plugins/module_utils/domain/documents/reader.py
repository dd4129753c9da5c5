"""The one reader of YAML and JSON. No error quotes the input, which may hold secrets."""

from __future__ import annotations

import json
import sys
from functools import partial
from typing import Any

from ...core.errors import MissingLibrary, Refusal
from ...core.files import as_typed, duplicate_key, load_json, named, not_utf8, read_bytes
from ...core.text import printable

_TAG = "tag:yaml.org,2002:"
# YAML aliases may expand a document to ten times its length plus this many characters.
_EXPANDED_CHARACTERS = 200_000
_FIX = "Look there for a tab, a non-breaking space, pasted markup, or a value that needs quotes."


def read_document(path: object, option: str) -> Any:
    """The one document in a file, or None when the file is empty."""
    return parse_document(read_bytes(path, option), named(path, option))


def parse_document(data: bytes | str, source: str) -> Any:
    documents = parse_documents(data, source)
    if len(documents) > 1:
        raise Refusal(f"{source} holds {len(documents)} YAML documents.", "Keep only one document in it.")
    return documents[0] if documents else None


def parse_documents(data: bytes | str, source: str) -> list[Any]:
    """Returns the documents that are not empty. Error messages start with `source`."""
    data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    try:
        # PyYAML refuses some valid JSON, such as JSON indented with tabs.
        documents = [load_json(data, source)]
    except (ValueError, RecursionError) as error:
        json_ends = (error.lineno, error.colno) if isinstance(error, json.JSONDecodeError) else (0, 0)
    else:
        return [document for document in documents if document is not None]
    return _load_yaml(data, source, json_ends)


def _load_yaml(data: bytes, source: str, json_ends: tuple[int, int]) -> list[Any]:
    try:
        import yaml
    except ImportError:
        raise MissingLibrary("PyYAML", f"read {source}", sys.executable) from None

    class Loader(yaml.SafeLoader):
        def construct_document(self, node: Any) -> Any:
            if _checked_length(node, source, {}) > _EXPANDED_CHARACTERS + 10 * len(data):
                raise Refusal(f"{source} repeats too much through YAML aliases.", "Write the values out.")
            return super().construct_document(node)

    for tag, kind in (("int", int), ("float", float), ("timestamp", str), ("value", str)):
        Loader.add_constructor(_TAG + tag, partial(_scalar_as_typed, kind))
    Loader.add_constructor(f"{_TAG}bool", _boolean)
    try:
        return [document for document in yaml.load_all(data, Loader) if document is not None]
    except yaml.reader.ReaderError as error:
        if error.encoding != "unicode":
            raise not_utf8(source, error.position) from None
        cause = f"{source} has a control character at position {error.position}."
        raise Refusal(cause, "Remove it, and save the file as UTF-8.") from None
    except RecursionError:
        raise Refusal(f"{source} is nested too deeply, or an alias holds itself.", "Write the values out.") from None
    except (yaml.YAMLError, ValueError, LookupError) as error:
        # The error's message quotes the line, so it is not shown. Use the position of whichever parser, JSON or YAML,
        # got further.
        mark = getattr(error, "problem_mark", None)
        where = " at line {}, column {}".format(*max(json_ends, (mark.line + 1, mark.column + 1))) if mark else ""
        raise Refusal(f"{source} is not valid YAML or JSON{where}.", _FIX) from None


def _scalar_as_typed(kind: type, loader: Any, node: Any) -> Any:
    return as_typed(kind, loader.construct_scalar(node))


def _boolean(loader: Any, node: Any) -> bool | str:
    """Reads only true and false as booleans, as YAML 1.2 does, so that a region called NO keeps its name.

    Boolean options still accept yes and no.
    """
    text: str = loader.construct_scalar(node)
    return {"true": True, "false": False}.get(text.lower(), text)


def _checked_length(node: Any, source: str, lengths: dict[int, int]) -> int:
    """The node's length with its aliases written out. It visits each node once, and checks the keys on its way."""
    if node.id == "scalar":
        return 1 + len(node.value)
    if id(node) not in lengths:
        children = node.value
        if node.id == "mapping":
            _check_keys(node, source)
            children = [child for pair in node.value for child in pair]
        lengths[id(node)] = 1 + sum(_checked_length(child, source, lengths) for child in children)
    return lengths[id(node)]


def _check_keys(mapping: Any, source: str) -> None:
    seen: dict[str, Any] = {}
    for key, value in mapping.value:
        if key.id != "scalar" or key.tag == f"{_TAG}merge":
            continue
        key.tag = f"{_TAG}str"  # keys stay text, or else `yes` and `on` would be the same key
        if key.value in seen:
            first_key, first_value = seen[key.value]
            detail = f", at lines {first_key.start_mark.line + 1} and {key.start_mark.line + 1}"
            if shared := sorted(_keys(first_value) & _keys(value)):
                detail += f", and both hold '{printable(shared[0][:60])}'"
            raise duplicate_key(source, key.value, detail)
        seen[key.value] = key, value


def _keys(node: Any) -> set[str]:
    return {key.value for key, _ in node.value if key.id == "scalar"} if node.id == "mapping" else set()
