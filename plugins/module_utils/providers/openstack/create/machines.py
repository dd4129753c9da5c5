"""Each node's server, and the order in which its port and volumes are planned."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ....core import marks
from ....core.errors import Refusal
from ....core.model import LinkType, Ref, Resource
from ....core.text import printable
from ....core.wording import counted
from ....domain.create.backend import Host
from ....domain.create.nodes import Node, size
from ....domain.create.spec import CONTROL_PLANE, DEFAULT_GROUP, NodeGroup
from ....domain.openstack import kinds
from ....domain.openstack.details import TrunkDetails
from ..client.session import Record
from ..kinds.rest import as_tag, metadata_value
from . import firewall, keypair, server_groups
from .data_volumes import ATTACHING_NOVA, CinderDataVolumes, existing_of
from .lookups import Lookups
from .networking import INTERFACE, Networking
from .parts import Part, refuse_change
from .ports import PortPlanner
from .root_volumes import RootVolumePlanner
from .server_metadata import FLAVOR_ID, IMAGE_ID, IMAGE_NAME, NAMED_IN_INVENTORY, USER_DATA, digest, made_with
from .state import CreateState
from .zones import ZonePlanner

MOST_USER_DATA = 65535


def _encoded(user_data: str) -> str:
    return base64.b64encode(user_data.encode()).decode()


class Machines:
    def __init__(self, state: CreateState, lookups: Lookups, networking: Networking) -> None:
        self.state, self.spec, self.lookups, self.networking = state, state.spec, lookups, networking
        self.groups = {group.name: group for group in state.spec.groups}
        self.keypair, self.server_groups = keypair.Keypair(state), server_groups.ServerGroupPlanner(state)
        existing = {
            node: [server.name, server.id, node.name_in(self.spec.name), *server.handles]
            for node, server in state.node_parts(kinds.SERVER)
        }
        self.zones, self.ports = ZonePlanner(state, lookups), PortPlanner(state, lookups, networking)
        self.root_volumes = RootVolumePlanner(state, lookups, self.zones)
        self.data_volumes = CinderDataVolumes(state, lookups, self.zones)
        self.sizing = size(state.spec, existing, state.begun_nodes(), self.zones.of)
        self.new = [node for node in self.sizing.wanted if node not in existing]
        self.named_in_inventory = all(
            NAMED_IN_INVENTORY in found.seen_metadata for _, found in state.node_parts(kinds.SERVER)
        )

    def ports_of(self, group: str) -> list[tuple[str, str]]:
        return [(kinds.PORT, node.role) for node in self.sizing.wanted if node.group == group]

    def plan(self) -> None:
        self.state.warnings += self.sizing.warnings
        for name in dict.fromkeys(node.group for node in self.new):
            self._check_group(self.groups[name])
        self.ports.check()
        for group in self.groups.values():
            nodes = (node for node in self.sizing.wanted if node.group == group.name)
            self.zones.place(group, {node: self._existing_disks(node, group) for node in nodes})
        self.keypair.plan(for_new_servers=bool(self.new))
        self.server_groups.plan()
        for node in self.sizing.wanted:
            self._plan_node(node, self.groups[node.group])
        self.data_volumes.plan_rest(self.sizing, self.new)

    def _existing_disks(self, node: Node, group: NodeGroup) -> list[Resource]:
        keys = [*self.data_volumes.keys(node, group), (kinds.VOLUME, node.role)]
        return [self.state.own[key] for key in keys if key in self.state.own]

    def _surplus(self, *wanted: str) -> list[Ref]:
        parts = self.state.node_parts(*wanted)
        return [found.ref for node, found in parts if node not in self.sizing.wanted and self.spec.sized_by(node.group)]

    def departing(self) -> list[Ref]:
        """The resources of surplus nodes, including ports and volumes that an interrupted run left without a server."""
        parts = self._surplus(kinds.SERVER, kinds.PORT, kinds.VOLUME)
        # Only the cluster's own floating IPs are removed. Deleting the port merely detaches any other one.
        held = (found for ref in parts for found in self.state.graph.targets(ref, LinkType.HOLDS, kinds.FLOATING_IP))
        addresses = {found.ref for found in self.state.ours(held)}
        # A trunk cannot exist without its parent port, and Neutron refuses that port's delete while it does.
        trunks = [
            trunk.ref
            for trunk in self.state.graph.of_kind(kinds.TRUNK)
            if Ref(kinds.PORT, TrunkDetails.of(trunk).parent_port_id) in parts
        ]
        return [*parts, *addresses, *trunks, *self.server_groups.departing()]

    def user_addresses(self) -> list[tuple[Resource, Ref]]:
        ports = {port.id: port for port in self._surplus(kinds.PORT)}
        held = (each for each in self.state.graph.of_kind(kinds.FLOATING_IP) if each.facts["port_id"] in ports)
        return [(address, ports[address.facts["port_id"]]) for address in held if not self.state.ours([address])]

    def _check_group(self, group: NodeGroup) -> None:
        for server in () if "user_data" in group.given else self.state.servers_of(group.name):
            if server.seen_metadata.get(USER_DATA) not in (None, digest("")):
                raise Refusal(
                    printable(f"A new node of {group.name} needs the user data that {server.label} was made with."),
                    "Nova does not show it, so give that user_data again.",
                )
        flavor, image = self.lookups.flavor(group.flavor), self.lookups.image(group.image)
        disk = group.root_volume_size or flavor["disk"]
        if 0 < disk < image["min_disk"] or flavor["ram"] < image["min_ram"]:
            raise Refusal(
                printable(
                    f"Image {image['name']} needs {image['min_disk']} GiB of disk and {image['min_ram']} MiB of RAM."
                ),
                f"Give {group.name} a larger flavor or root_volume_size.",
            )
        if len(_encoded(group.user_data)) > MOST_USER_DATA:
            raise Refusal(f"user_data of {group.name} is larger than Nova's 48 KiB.", "Shorten it.")
        if group.root_volume_size and kinds.VOLUME not in self.state.kinds:
            raise Refusal("This cloud has no volume service.", "Leave root_volume_size out.")

    def _plan_node(self, node: Node, group: NodeGroup) -> None:
        state, name, role = self.state, node.name_in(self.spec.name), node.role
        server = state.own.get((kinds.SERVER, role))
        if server:
            self._refuse_drift(server, node, group)
            self.zones.plan_record(node, group, server)
        else:
            flavor = self.lookups.flavor(group.flavor)
            state.needs.update(cores=flavor["vcpus"], ram=flavor["ram"])
            state.largest["metadata_items"] = max(len(self._metadata(node, group)), state.largest["metadata_items"])
        self.ports.plan(node, group)
        self.root_volumes.plan(node, group)
        self.data_volumes.plan(node, group)
        # The server comes last, because cloud-init needs the router and the security group rules at first boot.
        after = [(kinds.PORT, role), (kinds.VOLUME, role), keypair.KEY, (server_groups.KIND, node.group), INTERFACE]
        after += [("rules", name) for name in firewall.groups_of(node.group)]
        after += [] if server else self.data_volumes.steps(node, group)
        # Create a worker's port before any server. If this run is interrupted after the control plane exists, the next
        # run without node_count counts the workers by their ports.
        after += self.ports_of(DEFAULT_GROUP)[:1]
        body, detail = partial(self._server_body, node, group), "" if server else self._describe(node, group)
        part = Part(kinds.SERVER, role, name, body, after, has_expiry=node.group == CONTROL_PLANE, detail=detail)
        if disks := self.data_volumes.keys(node, group):
            part = replace(
                part, prepare=partial(self.data_volumes.mark_as_data, node, disks), microversion=ATTACHING_NOVA
            )
        state.ensure(part)

    def _describe(self, node: Node, group: NodeGroup) -> str:
        flavor, image = self.lookups.flavor(group.flavor), self.lookups.image(group.image)
        hardware = [counted(flavor["vcpus"], "vCPU"), f"{flavor['ram'] / 1024:g} GiB RAM"]
        hardware += [f"{flavor['disk']} GiB disk"] if flavor["disk"] and not group.root_volume_size else []
        facts = [f"flavor {flavor['name']} ({', '.join(hardware)})", f"image {image['name'] or image['id']}"]
        facts += [f"zone {self.zones.of[node]}"] if self.zones.of[node] else []
        returning = filter(None, map(self.state.own.get, self.data_volumes.keys(node, group)))
        return ", ".join([*facts, *(f"gets back volume {volume.name}" for volume in returning)])

    def _refuse_drift(self, server: Resource, node: Node, group: NodeGroup) -> None:
        made, facts = server.seen_metadata, server.facts
        flavors = [facts["flavor"].get("original_name"), made.get(FLAVOR_ID)]
        disk = "a root volume" if (kinds.VOLUME, node.role) in self.state.own else "no root volume"
        key_is_named = "keypair" in self.spec.given or self.spec.ssh_public_key
        comparisons: list[tuple[str, str, list[str | None]]] = [
            ("flavor", group.flavor, flavors),
            ("image", group.image, [made.get(IMAGE_NAME), made.get(IMAGE_ID)]),
            ("user_data", digest(group.user_data), [made.get(USER_DATA)]),
            ("root_volume_size", "a root volume" if group.root_volume_size else "no root volume", [disk]),
            ("availability_zone", group.availability_zone, [facts.get("OS-EXT-AZ:availability_zone")]),
            ("keypair", self.keypair.name if key_is_named else "", [facts.get("key_name") or "none"]),
        ]
        for option, wanted, actual in comparisons:
            if option in (*group.given, "keypair") and wanted and any(actual) and wanted not in actual:
                fix = f"Restore {option}. To replace nodes, add a new node group and scale this one down."
                refuse_change(option, server, actual[0], wanted, fix)
        if (kinds.PORT, node.role) not in self.state.own:
            raise Refusal(
                printable(f"The {server.label} has lost the port that it was made with."),
                "Delete that server, and the next run makes it again.",
            )
        if server.state not in ("ACTIVE", "BUILD"):
            self.state.warnings.append(
                f"The {server.label} is {server.state}, and is left as it is. "
                "Start or repair it, or delete it and run again."
            )

    def _metadata(self, node: Node, group: NodeGroup) -> dict[str, str]:
        own = self.state.marking.wanted(node.role, has_expiry=node.group == CONTROL_PLANE)
        origin = made_with(self.spec, group, self.lookups.image(group.image), self.lookups.flavor(group.flavor))
        origin |= {NAMED_IN_INVENTORY: "true"} if self.named_in_inventory else {}
        return {**self.state.tags.as_metadata, **{mark.key: metadata_value(mark) for mark in own}, **origin}

    def _server_body(self, node: Node, group: NodeGroup) -> Record:
        body = {
            "flavorRef": self.lookups.flavor(group.flavor)["id"],
            "imageRef": "" if group.root_volume_size else self.lookups.image(group.image)["id"],
            "block_device_mapping_v2": self._disks(node, group),
            "networks": [{"port": self.state.id_of(kinds.PORT, node.role)}],
            "metadata": self._metadata(node, group),
            "tags": [as_tag(mark, marks.SHORT_VALUE) for mark in self.spec.marks_for(node.role)],
            "key_name": self.keypair.name,
            "availability_zone": self.zones.of[node],
            "user_data": _encoded(group.user_data),
        }
        if node.group in self.server_groups.ids:
            body["os:scheduler_hints"] = {"group": self.server_groups.ids[node.group]}
        return {field: value for field, value in body.items() if value}

    def _disks(self, node: Node, group: NodeGroup) -> list[Record]:
        """The data volumes are there at the first boot, so that cloud-init can mount them."""
        volume = {"source_type": "volume", "destination_type": "volume"}
        data = [
            {**volume, "uuid": self.state.id_of(*key), "boot_index": -1, "delete_on_termination": False}
            for key in self.data_volumes.keys(node, group)
        ]
        if group.root_volume_size:
            root = {**volume, "uuid": self.state.id_of(kinds.VOLUME, node.role)}
        elif data:
            root = {"source_type": "image", "destination_type": "local", "uuid": self.lookups.image(group.image)["id"]}
        else:
            return []
        return [{**root, "boot_index": 0, "delete_on_termination": True}, *data]

    def hosts(self, public_addresses: dict[str, str]) -> Iterator[Host]:
        """The wanted nodes. `public_addresses` maps a port's id to its floating IP."""
        for node in self.sizing.wanted:
            server, port = (self.state.own.get((kind, node.role)) for kind in (kinds.SERVER, kinds.PORT))
            address, public = (port.handles[0], public_addresses.get(port.id, "")) if port else ("", "")
            disks = {name: volume.id for name, volume in sorted(existing_of(self.state, node).items())}
            host = Host(node.name_in(self.spec.name), node.group, server.id if server else "", address, public)
            yield replace(host, data_volume_ids=disks)
