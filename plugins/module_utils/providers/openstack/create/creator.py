"""Plans a cluster's infrastructure on Nova, Neutron, Cinder and Octavia."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ....core import marks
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
from ....domain.create.backend import CreatedCluster, CreatePlan, Creator
from ....domain.create.expiry import check_new_expiry
from ....domain.create.spec import BASTION, CONTROL_PLANE, ClusterSpec
from ....domain.openstack import kinds
from ....makers.registry import MAKERS
from ..provider import OpenStack
from . import addresses, firewall
from .balancer import BALANCER, Balancer
from .departures import departures, undrained_api_ports
from .left_out import completed_spec
from .lookups import Lookups
from .machines import Machines
from .marking import role_of
from .networking import INTERFACE, Networking
from .parts import Key, refuse_change
from .protection import ProtectionPlanner
from .quota import check_quota
from .state import CreateState

# Create refuses to run if one of these kinds cannot be listed, because it could then create duplicates.
_CREATED_KINDS = frozenset(
    {
        kinds.NETWORK,
        kinds.SUBNET,
        kinds.ROUTER,
        kinds.ROUTER_INTERFACE,
        kinds.PORT,
        kinds.SECURITY_GROUP,
        kinds.FLOATING_IP,
        kinds.SERVER,
        kinds.KEYPAIR,
        kinds.SERVER_GROUP,
    }
)
_BALANCER_KINDS = frozenset({kinds.LOAD_BALANCER, kinds.LISTENER, kinds.POOL, kinds.MEMBER, kinds.HEALTH_MONITOR})


class OpenStackCreator(Creator):
    def __init__(self, context: Context, spec: ClusterSpec, provider: OpenStack) -> None:
        self.context, self.spec, self.provider = context, spec, provider

    def plan(self) -> CreatePlan:
        self._refuse_visiting()
        discovery = Discoverer([self.provider], MAKERS, self.context).discover(self._focus)
        return retrying(lambda: self._plan(discovery), self.context.deadline)

    def _focus(self, evidence: Evidence) -> tuple[Cluster | None, Ownership, ClusterResources]:
        """Selects the cluster by its exact key, so that a newer cluster with the same name does not block a resize."""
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
        needed = _CREATED_KINDS | (_BALANCER_KINDS if self.spec.master_lb_enabled else frozenset())
        needed |= {kinds.VOLUME for group in self.spec.groups if group.root_volume_size or group.data_volumes}
        if skipped := sorted(needed.intersection(self.context.request.skip_kinds)):
            raise Refusal(
                f"skip_kinds names {', '.join(skipped)}, which this cluster is built of.",
                "Take that out of skip_kinds.",
            )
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

    def _check_expiry(self, discovery: Discovery) -> None:
        """The reaper would delete all that the cluster owns, also servers that someone marked by hand."""
        if any(discovery.owned(kinds.SERVER)) or any(self.state.node_parts(kinds.SERVER)):
            found = [*self.state.own.values(), *(discovery.graph[ref] for ref in discovery.cluster_resources.owned)]
            check_new_expiry({when for each in found for when in marks.values(each, marks.EXPIRES)}, self.spec)

    def _plan(self, discovery: Discovery) -> CreatePlan:
        state = self.state = CreateState(
            self.provider, replace(self.spec, now=self.context.request.now), discovery.graph
        )
        self.spec = state.spec = completed_spec(state)
        self._refuse_unclear(discovery)
        self._check_expiry(discovery)
        self._refuse_impossible()
        lookups = Lookups(state.client)
        self.networking = Networking(state, lookups)
        self.machines = Machines(state, lookups, self.networking)
        self.addresses = addresses.FloatingIpPlanner(state, self.networking.external_id)
        self._refuse_another_endpoint()
        self.networking.plan()
        firewall.Firewall(state, self.networking).plan()
        self.machines.plan()
        if self.spec.master_lb_enabled:
            undrained = undrained_api_ports(state, self.machines.sizing.departing)
            Balancer(state, self.networking, [*self.machines.ports_of(CONTROL_PLANE), *undrained]).plan()
        self._plan_addresses()
        check_quota(state)
        self._put_expiry_first()
        self._put_pairs_first()
        broken, user_addresses = frozenset(state.broken), self.machines.user_addresses()
        departing = self._departing()
        nodes = list(departures(state, self.machines.sizing.departing, departing))
        self._warn_of_unseen_volumes(discovery)
        protection = ProtectionPlanner(state, discovery)
        return CreatePlan(
            state.changes,
            departing,
            state.warnings,
            broken,
            user_addresses,
            last_changes=[*protection.lifting(), *protection.protecting(self.machines.sizing.wanted)],
            departures=nodes,
        )

    def _warn_of_unseen_volumes(self, discovery: Discovery) -> None:
        if self.machines.new and kinds.VOLUME in discovery.unlisted(self.context.request.skip_kinds):
            self.state.warnings.append(
                "Volumes were not listed, so the new nodes get no data volumes, not even those of earlier nodes. "
                "If the cluster has some, run again with data_volumes when volumes can be listed."
            )

    def _put_expiry_first(self) -> None:
        """Nothing is made before the security group that has the expiry, so the reaper takes all of a killed run."""
        first, changes = (firewall.KIND, firewall.NODES), self.state.changes
        if self.spec.expires_in is not None:
            changes[:] = [each if each.key == first else replace(each, after=(*each.after, first)) for each in changes]

    def _put_pairs_first(self) -> None:
        """Neutron does not show its limit on address pairs, so all else waits for the port that gets the most."""
        counts, changes = self.machines.ports.pair_counts, self.state.changes
        if not counts:
            return
        first = max(counts, key=counts.__getitem__)
        needed = {first}
        while more := {key for change in changes if change.key in needed for key in change.after} - needed:
            needed |= more
        changes[:] = [each if each.key in needed else replace(each, after=(*each.after, first)) for each in changes]

    def _departing(self) -> frozenset[Ref]:
        refs = frozenset([*self.machines.departing(), *self._bastion_leftovers()])
        if any(ref.kind == kinds.SERVER for ref in refs):
            return refs
        # Skip the retained leftovers of earlier nodes. They would start a teardown, which fails on a protected cluster.
        today = self.context.request.now.date()
        return frozenset(ref for ref in refs if not retaining_mark(self.state.graph[ref], today))

    @property
    def _endpoint(self) -> Key:
        return BALANCER if self.spec.master_lb_enabled else self.machines.ports_of(CONTROL_PLANE)[0]

    def _port_id(self, key: Key) -> str:
        found = self.state.own.get(key)
        return (found.facts.get("vip_port_id") or "" if key == BALANCER else found.id) if found else ""

    def _refuse_another_endpoint(self) -> None:
        """Refuses a change of the API's address, because certificates and kubeconfigs contain it."""
        state, spec = self.state, self.spec
        if not spec.master_lb_enabled and BALANCER in state.own:
            refuse_change("master_lb_enabled", state.own[BALANCER], "true", "false")
        first_node = self._port_id(self.machines.ports_of(CONTROL_PLANE)[0])
        for address in state.graph.of_kind(addresses.KIND):
            port_id, is_ours = address.facts["port_id"], state.marking.names_us(address) and role_of(address) == "api"
            is_given = address.name in (spec.api_floating_ip, *spec.floating_ip_pool)
            if spec.master_lb_enabled and BALANCER not in state.own and port_id == first_node and (is_ours or is_given):
                refuse_change("master_lb_enabled", address, "a server behind it", "a load balancer")
            if not spec.floating_ip_enabled and is_ours and port_id == self._port_id(self._endpoint):
                refuse_change("floating_ip_enabled", address, "the API behind it", "nothing")

    def _plan_addresses(self) -> None:
        if self.spec.floating_ip_enabled:
            after = [self._endpoint, INTERFACE, "members"]
            self.addresses.plan(
                addresses.WantedAddress("api", lambda: self._port_id(self._endpoint), after, self.spec.api_floating_ip)
            )
        for port in self.machines.ports_of(BASTION):
            # The bastion's address is attached after the API's, so that the API gets the first one in the pool.
            after = [port, INTERFACE, (addresses.KIND, "api")]
            self.addresses.plan(addresses.WantedAddress(BASTION, partial(self._port_id, port), after))

    def _bastion_leftovers(self) -> list[Ref]:
        left = (firewall.KIND, addresses.KIND) if self.spec.sized_by(BASTION) and not self.spec.bastion else ()
        ours = [found for kind in left for found in self.state.ours(self.state.graph.of_kind(kind))]
        return [found.ref for found in ours if role_of(found) == BASTION]

    def finish(self) -> CreatedCluster:
        endpoint = self.state.own.get(self._endpoint)
        internal = next(iter(endpoint.handles), "") if endpoint else ""
        details = {"network_id": self.networking.network_id, "subnet_id": self.networking.subnet_id}
        details["external_network_id"] = self.networking.external_id
        key_file = self.machines.keypair.private_file
        if key_file and key_file.is_file():
            details["ssh_private_key_file"] = str(key_file)
        public = self.addresses.by_port
        api_address = public.get(self._port_id(self._endpoint), internal)
        hosts = list(self.machines.hosts(public))
        pending = []
        if self.context.request.check_mode:
            planned = self.addresses.planned
            api_address = planned.get("api", api_address)
            hosts = [
                replace(h, public_address=planned.get(BASTION, h.public_address)) if h.group == BASTION else h
                for h in hosts
            ]
            known = {"api": api_address, "internal": internal, **planned}
            pending = [role for role, address in known.items() if not address]
        named = self.machines.named_in_inventory
        return CreatedCluster(hosts, api_address, internal, details, self.spec.api_port, named, pending)
