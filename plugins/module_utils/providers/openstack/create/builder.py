"""Builds a cluster's infrastructure from OpenStack's own services."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ....core.cluster import OUR_MAKER, UNKNOWN_MAKER, Cluster
from ....core.discovery.discover import Discoverer, Discovery, focus_on_name
from ....core.discovery.provider import Context
from ....core.errors import Refusal
from ....core.model import Ref
from ....core.ownership.cluster_resources import ClusterResources
from ....core.ownership.evidence import Evidence
from ....core.ownership.owners import Ownership
from ....core.planning.retention import retaining_mark
from ....core.text import printable
from ....core.timing import retrying
from ....domain.create.builder import Blueprint, Builder, Built
from ....domain.create.spec import BASTION, CONTROL_PLANE, ClusterSpec
from ....makers.registry import MAKERS
from ..provider import OpenStack
from . import addresses, firewall
from .balancer import BALANCER, Balancer
from .build_state import BuildState, Key, refuse_change
from .left_out import completed_spec
from .lookups import Lookups
from .machines import Machines
from .marking import role_of
from .networking import INTERFACE, Networking
from .quota import check_quota

# If one of these cannot be listed, what is missing cannot be told from what is there.
_BUILT_KINDS = frozenset(
    {"network", "subnet", "router", "router_interface", "port", "security_group", "floating_ip", "server", "keypair"}
    | {"server_group"}
)
_BALANCER_KINDS = frozenset({"load_balancer", "listener", "pool", "member", "health_monitor"})


class OpenStackBuilder(Builder):
    def __init__(self, context: Context, spec: ClusterSpec, provider: OpenStack) -> None:
        self.context, self.spec, self.provider = context, spec, provider

    def plan(self) -> Blueprint:
        self._refuse_visiting()
        discovery = Discoverer([self.provider], MAKERS, self.context).discover(self._focus)
        return retrying(lambda: self._plan(discovery), self.context.deadline.first_contact())

    def _focus(self, evidence: Evidence) -> tuple[Cluster | None, Ownership, ClusterResources]:
        """Once it exists, a later namesake must not stop a resize."""
        return focus_on_name(self.context.request, evidence.clusters.get(self.spec.key), evidence)

    def _refuse_impossible(self) -> None:
        if not self.spec.master_lb_enabled and self.spec.control_plane.count > 1:
            raise Refusal(
                f"master_count is {self.spec.control_plane.count}, but without a load balancer there can be only one.",
                "Set master_lb_enabled=true or master_count=1.",
            )

    def _refuse_visiting(self) -> None:
        if self.provider.client.visiting:
            raise Refusal(
                "Nova makes servers only in the project of the login, and openstack_project names another.",
                "Log in to that project: name it in clouds.yaml.",
            )

    def _refuse_unclear(self, discovery: Discovery) -> None:
        needed = _BUILT_KINDS | (_BALANCER_KINDS if self.spec.master_lb_enabled else frozenset())
        needed |= {"volume" for group in self.spec.groups if group.root_volume_size}
        if skipped := sorted(needed.intersection(self.context.request.skip_kinds)):
            raise Refusal(f"skip_kinds names {', '.join(skipped)}, which this cluster is built of.", "Take that out.")
        for failure in discovery.listing_failures:
            if failure.kind in needed:
                raise Refusal(
                    f"{failure.kind} could not be listed: {failure.reason}.",
                    "Run again when the service answers.",
                )
        other = discovery.cluster
        if (
            other
            and discovery.cluster_resources.owned
            and (other.key != self.spec.key or other.maker not in (OUR_MAKER, UNKNOWN_MAKER))
        ):
            raise Refusal(
                printable(f"The name is taken: this project holds cluster {other.key}, made by {other.maker}."),
                "Choose another cluster_name, or set cluster_namespace to tell the two apart.",
            )

    def _plan(self, discovery: Discovery) -> Blueprint:
        site = self.site = BuildState(self.provider, replace(self.spec, now=self.context.request.now), discovery.graph)
        self.spec = site.spec = completed_spec(site)
        self._refuse_unclear(discovery)
        self._refuse_impossible()
        lookups = Lookups(site.client)
        self.networking = Networking(site, lookups)
        self.machines = Machines(site, lookups, self.networking)
        self.addresses = addresses.Addresses(site, self.networking.external_id)
        self._refuse_another_endpoint()
        self.networking.plan()
        firewall.Firewall(site, self.networking).plan()
        self.machines.plan()
        if self.spec.master_lb_enabled:
            Balancer(site, self.networking, self.machines.ports_of(CONTROL_PLANE)).plan()
        self._plan_addresses()
        check_quota(site)
        return Blueprint(site.changes, self._departing(), site.warnings, frozenset(site.broken))

    def _departing(self) -> frozenset[Ref]:
        refs = frozenset([*self.machines.departing(), *self._bastion_leftovers()])
        if any(ref.kind == "server" for ref in refs):
            return refs
        # What stayed behind an earlier node is no reason for a teardown, which a protected cluster would refuse.
        today = self.context.request.now.date()
        return frozenset(ref for ref in refs if not retaining_mark(self.site.graph[ref], today))

    @property
    def _endpoint(self) -> Key:
        return BALANCER if self.spec.master_lb_enabled else self.machines.ports_of(CONTROL_PLANE)[0]

    def _port_id(self, key: Key) -> str:
        found = self.site.own.get(key)
        return (found.facts.get("vip_port_id") or "" if key == BALANCER else found.id) if found else ""

    def _refuse_another_endpoint(self) -> None:
        """Certificates and kubeconfigs hold the API's address, so it never moves."""
        site, spec = self.site, self.spec
        if not spec.master_lb_enabled and BALANCER in site.own:
            refuse_change("master_lb_enabled", site.own[BALANCER], "true", "false")
        first_node = self._port_id(self.machines.ports_of(CONTROL_PLANE)[0])
        for address in site.graph.of_kind(addresses.KIND):
            port_id, is_ours = address.facts["port_id"], site.marking.names_us(address) and role_of(address) == "api"
            is_given = address.name in (spec.api_floating_ip, *spec.floating_ip_pool)
            if spec.master_lb_enabled and BALANCER not in site.own and port_id == first_node and (is_ours or is_given):
                refuse_change("master_lb_enabled", address, "a server behind it", "a load balancer")
            if not spec.floating_ip_enabled and is_ours and port_id == self._port_id(self._endpoint):
                refuse_change("floating_ip_enabled", address, "the API behind it", "nothing")

    def _plan_addresses(self) -> None:
        if self.spec.floating_ip_enabled:
            after = [self._endpoint, INTERFACE, "members"]
            self.addresses.plan(
                addresses.Need("api", lambda: self._port_id(self._endpoint), after, self.spec.api_floating_ip)
            )
        for port in self.machines.ports_of(BASTION):
            # The API has the first pick of the pool.
            after = [port, INTERFACE, (addresses.KIND, "api")]
            self.addresses.plan(addresses.Need(BASTION, partial(self._port_id, port), after))

    def _bastion_leftovers(self) -> list[Ref]:
        kinds = (firewall.KIND, addresses.KIND) if self.spec.sized_by(BASTION) and not self.spec.bastion else ()
        ours = [found for kind in kinds for found in self.site.ours(self.site.graph.of_kind(kind))]
        return [found.ref for found in ours if role_of(found) == BASTION]

    def finish(self) -> Built:
        endpoint = self.site.own.get(self._endpoint)
        internal = next(iter(endpoint.handles), "") if endpoint else ""
        details = {"network_id": self.networking.network_id, "subnet_id": self.networking.subnet_id}
        key_file = self.machines.keypair.private_file
        if key_file and key_file.is_file():
            details["ssh_private_key_file"] = str(key_file)
        public = self.addresses.by_port
        api_address = public.get(self._port_id(self._endpoint), internal)
        hosts = list(self.machines.hosts(public))
        return Built(hosts, api_address, internal, details, self.spec.api_port, self.machines.named_in_inventory)
