"""The options of the Magnum modules. None means that an option was left out, so Magnum keeps its current value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from ...core.errors import Refusal
from ...core.settings import Options
from ...core.text import clean, items
from ...providers.openstack.client.magnum import Record
from .changes import given

DEFAULT_WAIT_SECONDS = 3600
LONGEST_WAIT_SECONDS = 7 * 86400

Labels = Mapping[str, object]


def _same_named(settings_class: type, options: Options) -> dict[str, Any]:
    """The options that were set and have the name of a field of `settings_class`."""
    return {each.name: options[each.name] for each in fields(settings_class) if options.get(each.name) is not None}


def _require_at_least(lowest: int, **values: int | None) -> None:
    for name, value in values.items():
        if value is not None and value < lowest:
            raise Refusal(f"{name} is {value}.", f"Give {lowest} or more.")


@dataclass(frozen=True)
class WaitSettings:
    wait: bool = True
    wait_timeout: int = DEFAULT_WAIT_SECONDS

    @classmethod
    def parse(cls, options: Options) -> WaitSettings:
        settings = cls(**_same_named(cls, options))
        if not 1 <= settings.wait_timeout <= LONGEST_WAIT_SECONDS:
            fix = f"Give a number of seconds from 1 to {LONGEST_WAIT_SECONDS}."
            raise Refusal(f"wait_timeout is {settings.wait_timeout}.", fix)
        return settings


@dataclass(frozen=True)
class MagnumClusterName:
    """Selects a cluster. `name` is a name or a uuid, and `uuid` picks one of several clusters with that name."""

    name: str
    uuid: str = ""

    @classmethod
    def parse(cls, options: Options) -> MagnumClusterName:
        return cls(clean(options.get("cluster_name")), clean(options.get("cluster_id")))


@dataclass(frozen=True)
class MagnumInfoSettings:
    """The options of the two modules that only read. `name` is a name or a uuid, and is empty to select all."""

    name: str
    all_projects: bool

    @classmethod
    def parse(cls, options: Options) -> MagnumInfoSettings:
        return cls(clean(options.get("cluster_name") or options.get("name")), bool(options.get("all_projects")))

    def selects(self, record: Record) -> bool:
        return self.name in ("", record["name"]) or self.name.lower() == record["uuid"]


@dataclass(frozen=True)
class MagnumClusterSettings:
    """The options of magnum_cluster with state=present."""

    cluster: MagnumClusterName
    magnum_template: str | None = None
    node_count: int | None = None
    master_count: int | None = None
    nodes_to_remove: tuple[str, ...] = ()
    rollback: bool = False
    max_batch_size: int | None = None
    flavor: str | None = None
    master_flavor: str | None = None
    keypair: str | None = None
    docker_volume_size: int | None = None
    labels: Labels | None = field(default=None, repr=False)
    merge_labels: bool | None = None
    fixed_network: str | None = None
    fixed_subnet: str | None = None
    floating_ip_enabled: bool | None = None
    master_lb_enabled: bool | None = None
    create_timeout: int | None = None
    discovery_url: str | None = field(default=None, repr=False)
    health_status: str | None = None
    health_status_reason: Labels | None = None
    kubeconfig_path: str | None = None

    @classmethod
    def parse(cls, options: Options) -> MagnumClusterSettings:
        values = _same_named(cls, options)
        values.update(cluster=MagnumClusterName.parse(options), nodes_to_remove=items(options.get("nodes_to_remove")))
        settings = cls(**values)
        _require_at_least(0, node_count=settings.node_count, create_timeout=settings.create_timeout)
        _require_at_least(
            1,
            master_count=settings.master_count,
            docker_volume_size=settings.docker_volume_size,
            max_batch_size=settings.max_batch_size,
        )
        return settings

    @property
    def fixed_fields(self) -> Record:
        """The fields that override the template. Magnum cannot change them on an existing cluster."""
        return given(
            flavor_id=self.flavor,
            master_flavor_id=self.master_flavor,
            keypair=self.keypair,
            docker_volume_size=self.docker_volume_size,
            labels=self.labels,
            fixed_network=self.fixed_network,
            fixed_subnet=self.fixed_subnet,
            floating_ip_enabled=self.floating_ip_enabled,
            master_lb_enabled=self.master_lb_enabled,
        )

    @property
    def create_fields(self) -> Record:
        """The fields of the request that creates the cluster, except its name and template."""
        return self.fixed_fields | given(
            node_count=self.node_count,
            master_count=self.master_count,
            merge_labels=self.merge_labels,
            create_timeout=self.create_timeout,
            discovery_url=self.discovery_url,
        )

    @property
    def health_fields(self) -> Record:
        return given(health_status=self.health_status, health_status_reason=self.health_status_reason)


@dataclass(frozen=True)
class NodeGroupSettings:
    """The options of magnum_nodegroup."""

    cluster: MagnumClusterName
    name: str
    state: str = "present"
    node_count: int | None = None
    min_node_count: int | None = None
    # 0 removes the limit.
    max_node_count: int | None = None
    nodes_to_remove: tuple[str, ...] = ()
    role: str | None = None
    flavor: str | None = None
    image: str | None = None
    docker_volume_size: int | None = None
    labels: Labels | None = field(default=None, repr=False)
    merge_labels: bool | None = None
    node_labels: Labels | None = None
    node_taints: Sequence[Mapping[str, str | None]] | None = None

    @classmethod
    def parse(cls, options: Options) -> NodeGroupSettings:
        values = _same_named(cls, options)
        values.update(cluster=MagnumClusterName.parse(options), nodes_to_remove=items(options.get("nodes_to_remove")))
        settings = cls(**{**values, "name": clean(options["name"])})
        _require_at_least(
            0,
            node_count=settings.node_count,
            min_node_count=settings.min_node_count,
            max_node_count=settings.max_node_count,
        )
        _require_at_least(1, docker_volume_size=settings.docker_volume_size)
        return settings

    @property
    def fixed_fields(self) -> Record:
        """The fields that Magnum cannot change on an existing node group."""
        return given(
            flavor_id=self.flavor,
            image_id=self.image,
            role=self.role,
            docker_volume_size=self.docker_volume_size,
            labels=self.labels,
        )

    @property
    def adjustable_fields(self) -> Record:
        """The fields that a PATCH can change. A value of None removes the field."""
        wanted = given(
            min_node_count=self.min_node_count, max_node_count=self.max_node_count, node_labels=self.node_labels
        )
        if self.node_taints is not None:
            wanted["node_taints"] = [{key: text for key, text in taint.items() if text} for taint in self.node_taints]
        if self.max_node_count == 0:
            wanted["max_node_count"] = None
        return wanted


TEMPLATE_TEXTS = (
    *("coe", "fixed_network", "fixed_subnet", "network_driver", "volume_driver", "docker_storage_driver", "driver"),
    *("http_proxy", "https_proxy", "insecure_registry", "server_type"),
)
TEMPLATE_SWITCHES = ("floating_ip_enabled", "master_lb_enabled", "tls_disabled", "registry_enabled", "public", "hidden")
TEMPLATE_NUMBERS = ("docker_volume_size", "apiserver_port")
# Magnum's field for each of these options ends in _id, such as image_id.
TEMPLATE_REFERENCES = ("image", "keypair", "flavor", "master_flavor", "external_network")
# Each list option, and the field in which Magnum stores it as comma-separated text.
TEMPLATE_LISTS = {"dns_nameservers": "dns_nameserver", "no_proxy": "no_proxy", "tags": "tags"}


@dataclass(frozen=True)
class MagnumTemplateSettings:
    """The options of magnum_cluster_template."""

    name: str
    state: str = "present"
    # The options that were set, as fields of Magnum's API. They are only compared with the template and sent.
    api_fields: Mapping[str, object] = field(default_factory=dict, repr=False)

    @classmethod
    def parse(cls, options: Options) -> MagnumTemplateSettings:
        name = clean(options["name"])
        if options.get("state") == "absent":
            return cls(name, "absent")
        wanted = given(
            **{key: options.get(key) for key in (*TEMPLATE_TEXTS, *TEMPLATE_SWITCHES, *TEMPLATE_NUMBERS, "labels")},
            **{f"{key}_id": options.get(key) for key in TEMPLATE_REFERENCES},
            **{stored: ",".join(items(options[key])) for key, stored in TEMPLATE_LISTS.items() if options.get(key)},
        )
        return cls(name, api_fields=wanted)


@dataclass(frozen=True)
class MagnumCreateSettings:
    """The options that only the Magnum backend of create reads."""

    magnum_template: str | None = None
    magnum_labels: Labels = field(default_factory=dict, repr=False)
    kubeconfig_path: str | None = None
    # Unlike in ClusterSpec, an entry is not split at spaces, because a Nova server's name may contain them.
    nodes_to_remove: tuple[str, ...] = ()

    @classmethod
    def parse(cls, options: Options) -> MagnumCreateSettings:
        return cls(**{**_same_named(cls, options), "nodes_to_remove": items(options.get("nodes_to_remove"))})
