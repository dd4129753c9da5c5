"""Neutron."""

from __future__ import annotations

from ipaddress import ip_address, ip_network
from itertools import islice

from tests.lab.fast.recordings import DEFAULT_GROUP_ID, PROJECT_ID
from tests.lab.fast.services.base import Answer, Call, Collection, Refuse, WithTags
from tests.lab.openstack.services.keystone import REGULATED

INTERFACE = "network:router_interface"
PLUMBING = ("network:dhcp", "network:distributed")


def subnets_of(port: dict) -> set[str]:
    return {address["subnet_id"] for address in port["fixed_ips"]}


def check_pairs(fields: dict) -> None:
    if len(fields.get("allowed_address_pairs") or ()) > 10:
        raise Refuse(400, "The number of allowed address pair exceeds the maximum 10.")


class Neutron(WithTags):
    service = "neutron"
    filters = shows_admin_all = True

    def check(self, record: dict, call: Call) -> None:
        if "/tags" in call.path and "standard-attr-tag" in call.blind.extensions:
            raise Refuse(404, "The resource could not be found.")
        wanted = call.headers.get("if-match", "").removeprefix("revision_number=")
        if wanted.isdigit() and int(wanted) != record["revision_number"]:
            raise Refuse(412, f"Constrained to {wanted}, but current revision is {record['revision_number']}")

    def answer_for_all(self, call: Call) -> Answer:
        if self.plural in call.body:
            made = [self.shown(self.create(fields, call), call) for fields in call.body[self.plural]]
            return Answer(201, {self.plural: made})
        if self.unwrapped(call).pop("tags", None) is not None and self.kind != "port":
            raise Refuse(400, "Attribute 'tags' not allowed in POST")
        return super().answer_for_all(call)

    def shown(self, record: dict, call: Call) -> dict:
        shown = super().shown(record, call)
        if "standard-attr-tag" in call.blind.extensions:
            shown.pop("tags", None)
        return shown

    def post_tags(self, record: dict, call: Call) -> Answer:
        self.store.change(record, tags=list(dict.fromkeys([*record["tags"], *call.body["tags"]])))
        return Answer(200, {"tags": record["tags"]})


class Networks(Neutron):
    kind = singular = "network"
    path, plural = "/v2.0/networks", "networks"

    def is_visible(self, record: dict) -> bool:
        return super().is_visible(record) or record["shared"] or record["router:external"]

    def derived(self, record: dict) -> dict:
        subnets = [subnet["id"] for subnet in self.store.all("subnet", network_id=record["id"])]
        return {"subnets": record.get("_subnets", subnets)}

    def delete(self, record: dict, call: Call) -> None:
        if not super().is_visible(record):
            raise Refuse(403, "rule:delete_network is disallowed by policy")
        ports = self.store.all("port", network_id=record["id"])
        if any(port["device_owner"] not in PLUMBING for port in ports):
            raise Refuse(409, f"Unable to complete operation on network {record['id']}. Ports are still in use.")
        self.store.remove("port", *ports)
        self.store.remove("subnet", *self.store.all("subnet", network_id=record["id"]))
        super().delete(record, call)


class OnANetwork(Neutron):
    def is_visible(self, record: dict) -> bool:
        """A network's owner sees what other projects have on it."""
        network = self.store.get("network", record["network_id"]) or {}
        return super().is_visible(record) or network.get("project_id") == PROJECT_ID


class Subnets(OnANetwork):
    kind = singular = "subnet"
    path, plural = "/v2.0/subnets", "subnets"

    def create(self, fields: dict, call: Call) -> dict:
        self.others["network"].need(fields["network_id"])
        cidr = ip_network(fields["cidr"])
        pool = {"start": str(cidr[2]), "end": str(cidr[-2])}
        subnet = super().create({"gateway_ip": str(cidr[1]), "allocation_pools": [pool], **fields}, call)
        if subnet["enable_dhcp"]:
            dhcp = {"device_owner": PLUMBING[0], "device_id": "dhcp-lab", "description": None}
            place = {"network_id": subnet["network_id"], "fixed_ips": [{"subnet_id": subnet["id"]}]}
            self.others["port"].create({**dhcp, **place}, call)
        return subnet

    def delete(self, record: dict, call: Call) -> None:
        ports = [port for port in self.store.all("port") if record["id"] in subnets_of(port)]
        if any(port["device_owner"] not in PLUMBING for port in ports):
            raise Refuse(409, f"Unable to complete operation on subnet {record['id']}: ports have an IP allocation.")
        for port in ports:
            self.store.change(port, fixed_ips=[ip for ip in port["fixed_ips"] if ip["subnet_id"] != record["id"]])
        super().delete(record, call)


class Ports(OnANetwork):
    kind = singular = "port"
    path, plural = "/v2.0/ports", "ports"

    def derived(self, record: dict) -> dict:
        trunks = self.store.all("trunk", port_id=record["id"])
        return {"trunk_details": {"trunk_id": trunks[0]["id"], "sub_ports": trunks[0]["sub_ports"]}} if trunks else {}

    def create(self, fields: dict, call: Call) -> dict:
        check_pairs(fields)
        self.others["network"].need(fields["network_id"])
        subnets = self.store.all("subnet", network_id=fields["network_id"])
        asked = fields.get("fixed_ips") or [{"subnet_id": subnet["id"]} for subnet in subnets[:1]]
        secured = not fields.get("device_owner", "").startswith("network:")
        defaults = {
            "mac_address": "fa:16:3e:" + next(self.store.serial).to_bytes(3, "big").hex(":"),
            "security_groups": [DEFAULT_GROUP_ID] * fields.get("port_security_enabled", secured),
            "port_security_enabled": secured,
        }
        for group in fields.get("security_groups", ()):
            self.others["security_group"].need(group)
        addresses = [self._address({"subnet_id": subnets[0]["id"], **wish}) for wish in asked]
        return super().create({**defaults, **fields, "fixed_ips": addresses}, call)

    def _address(self, wish: dict) -> dict:
        addresses = [address for port in self.store.all("port") for address in port["fixed_ips"]]
        taken = {address["ip_address"] for address in addresses if address["subnet_id"] == wish["subnet_id"]}
        if wish.get("ip_address") in taken:
            raise Refuse(409, f"IP address {wish['ip_address']} already allocated in subnet {wish['subnet_id']}")
        hosts = map(str, islice(ip_network(self.store.get("subnet", wish["subnet_id"])["cidr"]).hosts(), 1, None))
        return {"ip_address": next(host for host in hosts if host not in taken), **wish}

    def update(self, record: dict, fields: dict) -> None:
        check_pairs(fields)
        for pair in fields.get("allowed_address_pairs", ()):
            pair.setdefault("mac_address", record["mac_address"])
        super().update(record, fields)

    def delete(self, record: dict, call: Call) -> None:
        if record["device_owner"] == INTERFACE and self.store.get("router", record["device_id"]):
            raise Refuse(409, f"Port {record['id']} cannot be deleted directly via the port API: has device owner.")
        if record["device_owner"].startswith(("compute:", "baremetal:", "manila:")) and "admin" not in self.store.roles:
            raise Refuse(403, "rule:delete_port is disallowed by policy")
        if self.trunks_with(record):
            raise Refuse(409, f"Port {record['id']} is currently a parent port or a subport of a trunk.")
        self.remove(record)

    def trunks_with(self, port: dict) -> list[dict]:
        trunks = self.store.all("trunk")
        return [t for t in trunks if port["id"] in (t["port_id"], *(sub["port_id"] for sub in t["sub_ports"]))]

    def remove(self, port: dict) -> None:
        for address in self.store.all("floating_ip", port_id=port["id"]):
            self.others["floating_ip"].update(address, {"port_id": None})
        for forwarding in self.store.all("port_forwarding", internal_port_id=port["id"]):
            self.others["port_forwarding"].delete(forwarding, Call())
        self.store.remove("port", port)


class Routers(Neutron):
    kind = singular = extension = "router"
    path, plural = "/v2.0/routers", "routers"

    def create(self, fields: dict, call: Call) -> dict:
        gateway = fields.pop("external_gateway_info", None)
        router = super().create(fields, call)
        router["external_gateway_info"] = gateway and {**router["external_gateway_info"], **gateway}
        return router

    def interfaces(self, router: dict) -> list[dict]:
        return self.store.all("port", device_id=router["id"], device_owner=INTERFACE)

    def check(self, record: dict, call: Call) -> None:
        if call.method == "DELETE" and call.path.endswith(record["id"]):
            if self.interfaces(record):
                raise Refuse(409, f"Router {record['id']} still has ports")
            if record["external_gateway_info"]:  # Neutron does this before it checks If-Match
                self.store.change(record, external_gateway_info=None)
        super().check(record, call)

    def put_add_router_interface(self, record: dict, call: Call) -> Answer:
        device = {"device_id": record["id"], "device_owner": INTERFACE}
        if "port_id" in call.body:
            port = self.others["port"].need(call.body["port_id"])
            self.store.change(port, **device)
        else:
            subnet = self.others["subnet"].need(call.body["subnet_id"])
            if any(subnet["id"] in subnets_of(port) for port in self.interfaces(record)):
                raise Refuse(400, f"Bad router request: Router already has a port on subnet {subnet['id']}.")
            address = {"subnet_id": subnet["id"], "ip_address": subnet["gateway_ip"]}
            place = {"network_id": subnet["network_id"], "fixed_ips": [address]}
            same_network = [p for p in self.interfaces(record) if p["network_id"] == subnet["network_id"]]
            port = next((p for p in same_network if ":" in p["fixed_ips"][0]["ip_address"]), None)
            if port and subnet["ip_version"] == 6:  # one port serves all the IPv6 subnets of a network
                self.store.change(port, fixed_ips=[*port["fixed_ips"], address])
            else:
                port = self.others["port"].create({**device, **place}, call)
        self.store.change(record)
        return Answer(200, {"id": record["id"], "port_id": port["id"], "subnet_id": port["fixed_ips"][0]["subnet_id"]})

    def put_remove_router_interface(self, record: dict, call: Call) -> Answer:
        wanted = call.body.get("port_id") or call.body["subnet_id"]
        port = next((port for port in self.interfaces(record) if wanted in (port["id"], *subnets_of(port))), None)
        if port is None:
            raise Refuse(404, f"Router {record['id']} does not have an interface with id {wanted}")
        addresses = self.store.all("floating_ip", router_id=record["id"])
        inside = [address["fixed_ip_address"] for address in addresses if address["port_id"]]
        inside += [
            forwarding["internal_ip_address"]
            for address in addresses
            for forwarding in self.store.all("port_forwarding", _parent=address["id"])
        ]
        leaving = subnets_of(port) if "port_id" in call.body else {wanted}
        for subnet in leaving:
            cidr = ip_network(self.store.get("subnet", subnet)["cidr"])
            for what, used in (("floating IPs", inside), ("routes", [r["nexthop"] for r in record["routes"]])):
                if any(ip_address(address) in cidr for address in used):
                    raise Refuse(409, f"Router interface for subnet {subnet} is required by one or more {what}.")
        if staying := [address for address in port["fixed_ips"] if address["subnet_id"] not in leaving]:
            self.store.change(port, fixed_ips=staying)
        else:
            self.others["port"].remove(port)
        self.store.change(record)
        return Answer(200, {"id": record["id"], "port_id": port["id"]})

    def put_add_extraroutes(self, record: dict, call: Call) -> Answer:
        new = [route for route in call.body["router"]["routes"] if route not in record["routes"]]
        self.store.change(record, routes=[*record["routes"], *new])
        return Answer(200, self.wrapped(record, call))

    def put_remove_extraroutes(self, record: dict, call: Call) -> Answer:
        if "extraroute-atomic" in call.blind.extensions:
            raise Refuse(404, "The resource could not be found.")
        self.store.change(record, routes=[r for r in record["routes"] if r not in call.body["router"]["routes"]])
        return Answer(200, self.wrapped(record, call))


class FloatingIps(Neutron):
    kind, singular, extension = "floating_ip", "floatingip", "router"
    path, plural = "/v2.0/floatingips", "floatingips"

    def derived(self, record: dict) -> dict:
        port = self.store.get("port", record["port_id"])
        details = ("name", "network_id", "mac_address", "admin_state_up", "status", "device_id", "device_owner")
        brief = ("id", "protocol", "external_port", "internal_port", "internal_port_id", "internal_ip_address")
        forwardings = self.store.all("port_forwarding", _parent=record["id"])
        return {
            "port_details": port and {name: port[name] for name in details},
            "port_forwardings": [{name: forwarding[name] for name in brief} for forwarding in forwardings],
        }

    def router_to(self, port: dict) -> str:
        for router in self.store.all("router"):
            interfaces = self.others["router"].interfaces(router)
            if router["external_gateway_info"] and any(subnets_of(port) & subnets_of(way) for way in interfaces):
                return router["id"]
        raise Refuse(404, f"The external network is not reachable from the subnet of port {port['id']}.")

    def _association(self, port_id: str | None, own_id: str = "") -> dict:
        if not port_id:
            return {"port_id": None, "fixed_ip_address": None, "router_id": None}
        port = self.others["port"].need(port_id)
        if any(other["id"] != own_id for other in self.store.all("floating_ip", port_id=port_id)):
            raise Refuse(409, f"Cannot associate with port {port_id}, as that fixed IP already has a floating IP.")
        fixed = port["fixed_ips"][0]["ip_address"]
        return {"port_id": port_id, "fixed_ip_address": fixed, "router_id": self.router_to(port)}

    def create(self, fields: dict, call: Call) -> dict:
        if fields.get("floating_ip_address") and "admin" not in self.store.roles:
            raise Refuse(403, "rule:create_floatingip:floating_ip_address is disallowed by policy")
        address = str(ip_address("198.19.0.0") + next(self.store.serial))
        association = self._association(fields.get("port_id"))
        return super().create({"floating_ip_address": address, **fields, **association}, call)

    def update(self, record: dict, fields: dict) -> None:
        association = self._association(fields["port_id"], record["id"]) if "port_id" in fields else {}
        super().update(record, {**fields, **association})

    def delete(self, record: dict, call: Call) -> None:
        if REGULATED in self.store.roles:
            raise Refuse(403, "rule:delete_floatingip is disallowed by policy")
        self.store.remove("port_forwarding", *self.store.all("port_forwarding", _parent=record["id"]))
        super().delete(record, call)


class PortForwardings(Collection):
    kind = singular = "port_forwarding"
    service, extension, parent_kind = "neutron", "floating-ip-port-forwarding", "floating_ip"
    path, plural = "/v2.0/floatingips/([^/]+)/port_forwardings", "port_forwardings"

    def create(self, fields: dict, call: Call) -> dict:
        router = self.others["floating_ip"].router_to(self.others["port"].need(fields["internal_port_id"]))
        self.store.change(self.store.get("floating_ip", call.parent), router_id=router)
        return super().create({**fields, "_parent": call.parent}, call)

    def delete(self, record: dict, call: Call) -> None:
        super().delete(record, call)
        if not self.store.all(self.kind, _parent=record["_parent"]):
            self.store.change(self.store.get("floating_ip", record["_parent"]), router_id=None)


class Trunks(Neutron):
    kind = singular = extension = "trunk"
    path, plural = "/v2.0/trunks", "trunks"

    def delete(self, record: dict, call: Call) -> None:
        if not record["admin_state_up"]:
            raise Refuse(409, f"Trunk {record['id']} is currently disabled.")
        super().delete(record, call)


class SecurityGroups(Neutron):
    kind = singular = "security_group"
    path, plural, extension = "/v2.0/security-groups", "security_groups", "security-group"

    def derived(self, record: dict) -> dict:
        rules = self.store.all("security_group_rule", security_group_id=record["id"])
        only_here = {"tags": [], "belongs_to_default_sg": None, "standard_attr_id": 0}
        return {"security_group_rules": [{**rule, **only_here} for rule in rules]}

    def create(self, fields: dict, call: Call) -> dict:
        group = super().create(fields, call)
        for ethertype in ("IPv4", "IPv6"):
            rule = {"security_group_id": group["id"], "direction": "egress", "ethertype": ethertype}
            self.others["security_group_rule"].create({**rule, "description": None}, call)
        return group

    def delete(self, record: dict, call: Call) -> None:
        if any(record["id"] in port["security_groups"] for port in self.store.all("port")):
            raise Refuse(409, f"Security Group {record['id']} in use.")
        if record["name"] == "default" and "admin" not in self.store.roles:
            raise Refuse(409, "Insufficient rights for removing default security group.")
        for field in ("security_group_id", "remote_group_id"):
            self.store.remove("security_group_rule", *self.store.all("security_group_rule", **{field: record["id"]}))
        super().delete(record, call)


class SecurityGroupRules(Neutron):
    kind = singular = "security_group_rule"
    path, plural, extension = "/v2.0/security-group-rules", "security_group_rules", "security-group"

    def create(self, fields: dict, call: Call) -> dict:
        group = self.others["security_group"].need(fields["security_group_id"])
        optional = ("protocol", "port_range_min", "port_range_max", "remote_ip_prefix", "remote_group_id")
        fields = {**dict.fromkeys(optional), "ethertype": "IPv4", **fields}
        if same := self.store.all(self.kind, **{name: fields[name] for name in fields if name != "description"}):
            raise Refuse(409, f"Security group rule already exists. Rule id is {same[0]['id']}.")
        self.store.change(group)
        return super().create(fields, call)


COLLECTIONS = (
    *(Networks, Subnets, Ports, Routers, PortForwardings, FloatingIps, Trunks),
    *(SecurityGroups, SecurityGroupRules),
)
