"""Magnum, with the lab's driver: see tests/lab/openstack/inside/lab_magnum.py."""

from __future__ import annotations

import re

from tests.lab.fast.services.base import Answer, Call, Collection, NotModelled, Refuse


class Magnum(Collection):
    service, singular = "magnum", ""
    shows_admin_all = has_detail = True

    def need(self, key: str | None) -> dict:
        named = self.store.all(self.kind, name=key)
        if len(named) > 1:
            raise Refuse(409, "Multiple records exist with same name. Please use the uuid instead.")
        return named[0] if named else super().need(key)

    def with_next(self, link: str) -> dict:
        return {"next": link}

    def index(self, call: Call, detail: bool) -> Answer:
        return super().index(call, True)


class Templates(Magnum):
    kind, path, plural = "magnum_template", "/v1/clustertemplates", "clustertemplates"

    def delete(self, record: dict, call: Call) -> None:
        if self.store.all("magnum_cluster", cluster_template_id=record["uuid"]):
            raise Refuse(400, f"ClusterTemplate {record['uuid']} is referenced by one or multiple clusters.")
        super().delete(record, call)


class Clusters(Magnum):
    kind, path, plural = "magnum_cluster", "/v1/clusters", "clusters"
    created = 202

    def create(self, fields: dict, call: Call) -> dict:
        template = self.others["magnum_template"].need(fields["cluster_template_id"])
        cluster = super().create(
            {"labels": template["labels"], **fields, "cluster_template_id": template["uuid"]}, call
        )
        cluster["labels_added"] = {k: v for k, v in cluster["labels"].items() if k not in template["labels"]}
        cluster["stack_id"] = cluster["labels"].get("lab_stack_id") or f"lab-{cluster['uuid'][:8]}"
        for role, count in (("master", cluster["master_count"]), ("worker", cluster["node_count"])):
            group = {"name": f"default-{role}", "role": role, "node_count": count, "is_default": True}
            self.others["nodegroup"].create(group, Call(parent=cluster["uuid"]))
        return cluster

    def post_actions(self, record: dict, call: Call, action: str) -> Answer:
        if action != "resize":
            raise NotModelled
        group = self.others["nodegroup"].of(record["uuid"], call.body.get("nodegroup") or "default-worker")
        for server in call.body.get("nodes_to_remove") or ():
            self.others["server"].delete(self.others["server"].need(server), call)
        group.update(node_count=call.body["node_count"], status="UPDATE_COMPLETE")
        self.recount(record)
        return Answer(202, {"uuid": record["uuid"]})

    def recount(self, record: dict) -> None:
        groups = self.store.all("nodegroup", _parent=record["uuid"])
        count = sum(group["node_count"] for group in groups if group["role"] != "master")
        record.update(
            node_count=count, status="UPDATE_COMPLETE", updated_at=self.store.written_like(record["created_at"])
        )

    def delete(self, record: dict, call: Call) -> None:
        driver = record["labels"].get("lab_driver")
        try:
            if driver != "helm":
                self._pre_delete(record["uuid"])
            if driver == "heat" and (stack := self.store.get("stack", record["stack_id"])):
                self.others["stack"].delete(stack, call)
                if stack["stack_status"] == "DELETE_FAILED" and self.store.get("stack", stack["id"]):
                    raise Refuse(409, stack["stack_status_reason"])
        except Refuse as refusal:
            now = self.store.written_like(record["created_at"])
            record.update(status="DELETE_FAILED", status_reason=str(refusal), updated_at=now)
            return
        self.store.remove("nodegroup", *self.store.all("nodegroup", _parent=record["uuid"]))
        super().delete(record, call)

    def _pre_delete(self, cluster: str) -> None:
        """Magnum removes the Services' load balancers and addresses by their descriptions, whatever their tags."""
        for balancer in self.store.all("load_balancer"):
            if re.match(f"Kubernetes .+ from cluster {cluster}", balancer["description"]):
                addresses = self.store.all("floating_ip", port_id=balancer["vip_port_id"])
                self.others["load_balancer"].remove(balancer)
                for address in addresses:
                    if re.match(f"Floating IP for Kubernetes .+ from cluster {cluster}$", address["description"]):
                        self.others["floating_ip"].delete(address, Call())


class NodeGroups(Magnum):
    kind, plural = "nodegroup", "nodegroups"
    path, parent_kind = "/v1/clusters/([^/]+)/nodegroups", "magnum_cluster"
    created = 202

    def of(self, cluster: str, key: str) -> dict:
        for group in self.store.all(self.kind, _parent=cluster):
            if key in (group["uuid"], group["name"]):
                return group
        raise Refuse(404, f"Nodegroup {key} could not be found.")

    def answer(self, call: Call, parts: list[str]) -> Answer:
        call.parent = self.others["magnum_cluster"].need(call.parent)["uuid"]
        return super().answer(call, parts and [self.of(call.parent, parts[0])["uuid"], *parts[1:]])

    def create(self, fields: dict, call: Call) -> dict:
        cluster = self.store.get("magnum_cluster", call.parent)
        own = {"cluster_id": call.parent, "_parent": call.parent, "stack_id": cluster["stack_id"]}
        group = super().create(
            {"role": "worker", "is_default": False, "labels": cluster["labels"], **fields, **own}, call
        )
        if not group["is_default"]:
            self.others["magnum_cluster"].recount(cluster)
        return group

    def delete(self, record: dict, call: Call) -> None:
        if record["is_default"]:
            raise Refuse(400, "Deleting a default nodegroup is not supported.")
        super().delete(record, call)
        self.others["magnum_cluster"].recount(self.store.get("magnum_cluster", record["_parent"]))


COLLECTIONS = (Templates, NodeGroups, Clusters)
