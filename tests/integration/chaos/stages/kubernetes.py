"""A Cluster `elm` and its add-on, beside a namesake in another namespace and the management cluster's own Cluster."""

from __future__ import annotations

import itertools
import json
import re
import uuid
from pathlib import Path

from tests.integration.chaos.stages.base import Built, Damage, Intrusion, Stage
from tests.lab.kubernetes.world import UUID_ANNOTATION
from tests.lab.tls_proxy import TlsProxy
from tests.support.processes import wait_until

KINDS = ("Cluster", "Machine", "HelmChartProxy", "HelmReleaseProxy")


def key_of(thing) -> str:
    return "{kind} {namespace}/{name}".format(kind=thing["kind"], **thing["metadata"])


class Kubernetes(Stage):
    name = "kubernetes"
    libraries = ("kubernetes",)
    listing = 10
    short_timeout = 8

    def __init__(self, management, tls, ca_file: Path, folder: Path) -> None:
        self.management, self.tls, self.ca_file = management, tls, ca_file
        self.kubeconfig, self.numbers = folder / "kubeconfig", itertools.count(2)
        self.team = management.new_namespace()
        self._cluster(management.new_namespace(), "elm")

    def _cluster(self, namespace: str, name: str) -> list:
        identifier = str(uuid.uuid4())
        cluster = self.management.cluster(namespace, name, {UUID_ANNOTATION: identifier})
        addon = self.management.helm_autoscaler(f"ca-{identifier}", namespace)
        return [cluster, addon, self.management.release(addon)]

    def build(self, draw):
        things = self._cluster(self.team, "elm")
        self.cluster, self.release = things[0], things[-1]
        return Built(set(map(key_of, things)), 2)

    def damage(self):
        return {"node_never_came_up": self._failed_machine, "half_deleted": self._release_gone}

    def _failed_machine(self):
        return Damage({key_of(self.management.part(self.cluster, "Machine", "elm-md-0", status={"phase": "Failed"}))})

    def _release_gone(self):
        self.management.api.delete(self.release)
        wait_until(lambda: not self.management.exists(self.release), "the release to go")
        return Damage()

    def look(self):
        return {key_of(thing): thing for kind in KINDS for thing in self.management.api.list(kind)}

    def connect(self):
        api = self.management.api
        proxy = TlsProxy("kubernetes", api.url, api.ca_file, self.tls)
        config = json.loads(Path(api.kubeconfig()).read_text())
        server = {"server": f"https://127.0.0.1:{proxy.port}", "certificate-authority": str(self.ca_file)}
        config["clusters"][0]["cluster"] = server
        self.kubeconfig.write_text(json.dumps(config))
        options = {**self.management.options, "management_kubeconfig": str(self.kubeconfig)}
        return proxy, {**options, "cluster_name": "elm", "cluster_namespace": self.team}

    def use_small_pages(self, proxy):
        def limit(exchange):
            exchange.path = re.sub(r"limit=\d+", "limit=1", exchange.path)

        proxy.on(method="GET").before(limit)
        return lambda exchange: "continue=" in exchange.path

    def is_write(self, exchange):
        return exchange.writes and not exchange.path.endswith("accessreviews")

    def is_cue(self, exchange):
        return exchange.method == "DELETE" and "/helmchartproxies/" in exchange.path

    def retain_mark(self):
        def annotate(value):
            self.management.api.patch(self.cluster, {"metadata": {"annotations": {"retain": value}}})

        annotate("true")
        addons = [key for key in self.look() if key.startswith(("Helm", "Machine"))]
        return Intrusion([key_of(self.cluster)], [key_of(self.cluster), *addons], undo=lambda: annotate(None))

    def late_arrival(self):
        return Intrusion(going=[key_of(self.management.helm_autoscaler("cluster-autoscaler-elm", self.team))])

    def neighbours_create(self):
        return Intrusion(foreign=list(map(key_of, self._cluster(self.team, f"elm-{next(self.numbers)}"))))
