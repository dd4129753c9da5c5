"""A namespace with small Clusters on OpenStack, and what its owner does with kubectl."""

from __future__ import annotations

import base64
import json

import yaml

from tests.lab.clusters import capo as built
from tests.lab.kubernetes.capo import Capo
from tests.lab.kubernetes.controller import OK_TO_DELETE
from tests.lab.rulebook import access

OURS = "clusterops.io/teardown"
TOPOLOGY = {"class": "small", "version": "v1.34.0"}


class Tenant:
    def __init__(self, management, project, build):
        self.management, self.api, self.project, self.build = management, management.api, project, build
        self.namespace = management.new_namespace("team-")
        self.capo = Capo(management, project)

    def cluster(self, name="elm", labelled=True, topology=False, identity=None, **shape):
        """Returns the Cluster and its cloud resources."""
        made = built.capo(self.build, name, self.namespace, **{"servers": False, "security_groups": False, **shape})
        reference = {"name": "cloud-config", "cloudName": "openstack", **(identity or {})}
        cluster = self.capo.record(made, self.namespace, name, identityRef=reference)
        change = {"metadata": {"labels": {OURS: "true" if labelled else None}}}
        return self.api.patch(cluster, {**change, "spec": {"topology": TOPOLOGY if topology else None}}), made

    def secret(self, name, namespace=None, **data):
        encoded = {key.replace("_", "."): base64.b64encode(value.encode()).decode() for key, value in data.items()}
        return self.api.create("Secret", namespace or self.namespace, name, data=encoded)

    def login(self, entry=None, namespace=None, **more):
        entry = entry or yaml.safe_load(self.project.clouds_yaml.read_text())["clouds"][self.project.cloud_name]
        return self.secret("cloud-config", namespace, clouds_yaml=json.dumps({"clouds": {"openstack": entry}}), **more)

    def kubeconfig(self, server, name="elm", **user):
        authority = base64.b64encode(server.ca_file.read_bytes()).decode()
        config = {
            "current-context": "admin@elm",
            "contexts": [{"name": "admin@elm", "context": {"cluster": "elm", "user": "admin"}}],
            "clusters": [{"name": "elm", "cluster": {"server": server.url, "certificate-authority-data": authority}}],
            "users": [{"name": "admin", "user": user or {"token": server.tokens["operator"]}}],
        }
        return self.secret(f"{name}-kubeconfig", value=yaml.safe_dump(config))

    def annotate(self, cluster, annotations):
        return self.api.patch(cluster, {"metadata": {"annotations": annotations}})

    def let_controllers_go(self, cluster):
        """What the topology controller does when the hook stops answering "retry later"."""
        self.annotate(cluster, {OK_TO_DELETE: ""})

    def is_held(self, thing):
        return OURS in (self.api.reread(thing) or {"metadata": {}})["metadata"].get("finalizers", [])

    def events(self, cluster):
        return access.events(self.api, cluster)

    def lease(self, cluster):
        return access.leases(self.api).get(cluster["metadata"]["uid"])
