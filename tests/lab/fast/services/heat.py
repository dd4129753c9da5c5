"""Heat. It deletes any stack, but creates only empty ones: load a recorded state for a stack with resources."""

from __future__ import annotations

from tests.lab.fast.services.base import Answer, Call, Collection, NotModelled, Refuse

# In the order in which Heat's dependencies make them go.
KINDS = {
    "OS::Neutron::FloatingIP": "floating_ip",
    "OS::Nova::Server": "server",
    "OS::Cinder::Volume": "volume",
    "OS::Neutron::Port": "port",
    "OS::Neutron::RouterInterface": "router_interface",
    "OS::Neutron::Router": "router",
    "OS::Neutron::SecurityGroup": "security_group",
    "OS::Neutron::Subnet": "subnet",
    "OS::Neutron::Net": "network",
}


class Stacks(Collection):
    kind = singular = "stack"
    service, path, plural = "heat", "/v1/[^/]+/stacks", "stacks"

    def answer(self, call: Call, parts: list[str]) -> Answer:
        """A stack's path is its name, then its id."""
        named = len(parts) > 1 and not self.store.get(self.kind, parts[0])
        return super().answer(call, parts[named:])

    def unwrapped(self, call: Call) -> dict:
        return call.body

    def create(self, fields: dict, call: Call) -> dict:
        if fields["template"]["resources"]:
            raise NotModelled
        tags = fields["tags"].split(",") if "tags" in fields else None
        return super().create({"stack_name": fields["stack_name"], "tags": tags}, call)

    def get_resources(self, record: dict, call: Call) -> Answer:
        return Answer(200, record["_resources"])

    def get_template(self, record: dict, call: Call) -> Answer:
        return Answer(200, record["_template"])

    def get_environment(self, record: dict, call: Call) -> Answer:
        return Answer(200, record["_environment"])

    def delete(self, record: dict, call: Call) -> None:
        aliases = record["_environment"]["resource_registry"]
        parts = [
            (KINDS[aliases.get(part["resource_type"], part["resource_type"])], part["physical_resource_id"])
            for part in record["_resources"]["resources"]
        ]
        for kind, key in sorted(parts, key=lambda part: [*KINDS.values()].index(part[0])):
            try:
                self._delete_part(kind, key)
            except Refuse as refusal:
                if refusal.status != 404:
                    record.update(
                        stack_status="DELETE_FAILED", stack_status_reason=f"Resource DELETE failed: {refusal}"
                    )
                    return
        super().delete(record, call)

    def _delete_part(self, kind: str, key: str) -> None:
        if kind == "router_interface":
            router, _, subnet = key.partition(":subnet_id=")
            self.others["router"].answer(Call("PUT", body={"subnet_id": subnet}), [router, "remove_router_interface"])
        else:
            self.others[kind].answer(Call("DELETE", key), [key])


COLLECTIONS = (Stacks,)
