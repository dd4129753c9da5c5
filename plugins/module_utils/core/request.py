"""What the user asked for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from .clock import Clock
from .cluster import Cluster
from .errors import Refusal
from .owner_tags import TAGGED_MAKER, OwnerTag, parse_keys, parse_tags, tagged_cluster
from .settings import Settings
from .text import clean, items, printable

TEARDOWN, PURGE = "teardown", "purge"
FLOATING_IP_MODES = ("auto", "disassociate", "delete")
WHOLE_CLUSTER, WORKLOADS = SCOPES = ("all", "workloads")
DEFAULT_TIMEOUT = 1800
DEFAULT_CONCURRENCY = 16
MOST_CONCURRENCY = 256
LONGEST_NAME = 253


@dataclass(frozen=True)
class Request:
    # Empty when no single cluster is asked for, as in a fleet listing.
    name: str = ""
    namespace: str = ""
    cluster_id: str = ""
    maker: str = ""
    # The cluster_key option. See Cluster.key.
    key: str = ""
    aliases: tuple[str, ...] = ()
    owner_tags: tuple[OwnerTag, ...] = ()
    owner_tag_keys: tuple[str, ...] = ()
    # The teardown_scope option.
    scope: str = WHOLE_CLUSTER
    retain_tags: tuple[str, ...] = ()
    retain_ids: tuple[str, ...] = ()
    claim_ids: tuple[str, ...] = ()
    skip_kinds: tuple[str, ...] = ()
    delete_volumes: bool = False
    floating_ip_mode: str = "auto"
    timeout: float = DEFAULT_TIMEOUT
    # The option that sets `timeout`, for messages. Empty when the module has none.
    timeout_variable: str = "teardown_timeout"
    concurrency: int = DEFAULT_CONCURRENCY
    check_mode: bool = False
    # TEARDOWN or PURGE. Reports and plans name it.
    operation: str = TEARDOWN
    clock: Clock = field(default_factory=Clock)
    # The options that only one provider or operation reads.
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def parse(cls, options: Mapping[str, Any], check_mode: bool = False, needs_name: bool = True) -> Request:
        request = cls(
            name=_cluster_name(options.get("cluster_name"), needs_name),
            namespace=clean(options.get("cluster_namespace")),
            cluster_id=clean(options.get("cluster_id")),
            maker=clean(options.get("cluster_maker")).lower(),
            key=clean(options.get("cluster_key")),
            aliases=items(options.get("cluster_aliases")),
            owner_tags=parse_tags(options.get("owner_tags")),
            owner_tag_keys=parse_keys(options.get("owner_tag_keys")),
            scope=parse_scope(options.get("teardown_scope")),
            retain_tags=items(options.get("retain_tags")),
            retain_ids=_words(options.get("retain_ids")),
            claim_ids=_words(options.get("claim_ids")),
            skip_kinds=tuple(
                kind.lower().replace("-", "_").replace(" ", "_") for kind in items(options.get("skip_kinds"))
            ),
            delete_volumes=options.get("delete_volumes") is True,
            floating_ip_mode=_floating_ip_mode(options.get("floating_ip_mode")),
            timeout=_bounded(options, "teardown_timeout", DEFAULT_TIMEOUT, 7 * 86400),
            concurrency=_bounded(options, "teardown_concurrency", DEFAULT_CONCURRENCY, MOST_CONCURRENCY),
            check_mode=check_mode,
            settings=Settings(options),
        )
        return _with_owner_tags(request, options) if request.owner_tags else request

    @property
    def now(self) -> datetime:
        """The current time. It comes from the cloud's clock once a provider has logged in."""
        return self.clock.now()

    @property
    def wanted(self) -> Cluster:
        """The cluster as the user described it, whether or not it exists."""
        if self.owner_tags:
            return replace(tagged_cluster(self.name), aliases=frozenset(self.aliases))
        return Cluster(self.name, self.namespace, self.cluster_id, aliases=frozenset(self.aliases))


def _with_owner_tags(request: Request, options: Mapping[str, Any]) -> Request:
    """owner_tags describe a cluster of their own, so nothing else may pick another one."""
    picks = {
        "cluster_namespace": request.namespace,
        "cluster_id": request.cluster_id,
        "cluster_metadata": clean(options.get("cluster_metadata")),
        "cluster_maker": request.maker not in ("", TAGGED_MAKER),
        "cluster_key": request.key and Cluster.from_key(request.key).marked_key != request.wanted.key,
    }
    for option in (option for option, picks_another in picks.items() if picks_another):
        raise Refusal(
            f"owner_tags is set, but {option} picks a cluster that is found without it.", "Leave one of the two out."
        )
    if not request.name:
        raise Refusal("owner_tags is set without cluster_name.", "Name the cluster too, as in cluster_name=prod.")
    return replace(request, maker=TAGGED_MAKER)


def is_cluster_name(name: str) -> bool:
    is_one = not any(char in name for char in "/*?,")
    return is_one and len(name) <= LONGEST_NAME and name.isprintable() and name == clean(name)


def _cluster_name(value: object, required: bool) -> str:
    name = clean(value)
    if not name:
        if required:
            raise Refusal("cluster_name is empty.", "Name the cluster, for example with -e cluster_name=prod.")
        return ""
    if "/" in name:
        namespace, _, bare = name.rpartition("/")
        raise Refusal(
            f"cluster_name '{printable(name)}' contains a slash.",
            f"Set cluster_name={printable(bare)} and cluster_namespace={printable(namespace)}.",
        )
    if not is_cluster_name(name):
        raise Refusal(
            f"cluster_name '{printable(name[:LONGEST_NAME])}' is not one cluster's name.",
            f"Give one whole name of at most {LONGEST_NAME} characters, not a list or a pattern.",
        )
    return name


def _words(value: object) -> tuple[str, ...]:
    return tuple(word for item in items(value) for word in item.replace(";", " ").split())


def _floating_ip_mode(value: object) -> str:
    mode = clean(value).lower() or "auto"
    if mode not in FLOATING_IP_MODES:
        raise Refusal(f"floating_ip_mode '{printable(mode)}' is unknown.", f"Use {', '.join(FLOATING_IP_MODES)}.")
    return mode


def parse_scope(value: object) -> str:
    """A blank value is refused, because the default deletes more."""
    scope = WHOLE_CLUSTER if value is None else clean(value).lower()
    if scope not in SCOPES:
        cause = f"teardown_scope '{printable(scope)}' is unknown." if scope else "teardown_scope is empty."
        raise Refusal(cause, f"Use {' or '.join(SCOPES)}.")
    return scope


def _bounded(options: Mapping[str, Any], name: str, default: int, most: int) -> int:
    value = options.get(name)
    if value is None:
        return default
    if not 1 <= int(value) <= most:
        raise Refusal(f"{name} is {value}.", f"Give a number from 1 to {most}.")
    return int(value)
