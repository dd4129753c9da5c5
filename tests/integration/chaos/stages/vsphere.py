"""OpenShift's `elm` beside `elm2`.

Another cluster's volume is attached to a node, and must survive that node's delete.
"""

from __future__ import annotations

import itertools
import re
import threading

from pyVmomi import vim

from tests.integration.chaos.stages.base import Built, Damage, Intrusion, Stage
from tests.lab.tls_proxy import TlsProxy
from tests.lab.vsphere.clusters import marked_vm, openshift
from tests.lab.vsphere.front import READS

INFRA_ID = "elm-x7k2q"


def call_of(exchange) -> str:
    method = re.search(rb"<soapenv:Body>\s*<(\w+)", exchange.body)
    return method[1].decode() if method else f"{exchange.method} {exchange.path}"


class VSphere(Stage):
    name = "vsphere"
    libraries = ("pyVmomi", "pyVim.connect", "requests")
    listing = 20
    short_timeout = 8

    def __init__(self, vcenter, tls) -> None:
        self.vcenter, self.tls, self.numbers = vcenter, tls, itertools.count(3)
        self.looking = threading.Lock()
        openshift(vcenter, "elm2-b4d9z")
        self.volume = vcenter.volume("pvc-data", "oak")

    def build(self, draw):
        nodes = draw.randint(1, 2)
        elm = self.elm = openshift(self.vcenter, INFRA_ID, nodes)
        self.disk = self.vcenter.attach_disk(elm.vms[0], self.volume)
        vms = {f"vm {INFRA_ID}-{name}" for name in ("rhcos", *(f"master-{n}" for n in range(nodes)))}
        self.frame = {f"folder {INFRA_ID}", f"tag {INFRA_ID}", f"category openshift-{INFRA_ID}"}
        return Built({*vms, *self.frame, f"policy {elm.policy}"}, 6 + 2 * nodes)

    def damage(self):
        return {"node_never_came_up": self._clone_that_never_started, "half_deleted": self._template_gone}

    def _clone_that_never_started(self):
        self.vcenter.vm(f"{INFRA_ID}-worker-9", folder=self.elm.folder, tags=[self.elm.tag], on=False)
        return Damage({f"vm {INFRA_ID}-worker-9"})

    def _template_gone(self):
        self.vcenter.finish(self.elm.template.Destroy_Task())
        return Damage()

    def look(self):
        vcenter = self.vcenter
        with self.looking:
            seen = {f"vm {name}": self._state(name, vm) for name, vm in vcenter.vms().items()}
            seen |= {f"folder {name}": "" for name in vcenter.folders()}
            seen |= {f"tag {name}": key for name, key in vcenter.tags().items()}
            seen |= {f"category {name}": key for name, key in vcenter.categories().items()}
            seen |= {f"policy {key}": "" for key in vcenter.policies()}
            seen |= {f"datastore {name}": "" for name in vcenter.find(vim.Datastore)}
            return seen | {f"volume {key}": self.disk.exists() for key in vcenter.volumes()}

    def _state(self, name, vm):
        """Reads one object's state. A second teardown may delete the cluster's objects during the read."""
        return vm._moId if name.startswith(INFRA_ID) else (vm._moId, self.vcenter.is_on(vm))

    def connect(self):
        front, options = self.vcenter.front, self.vcenter.options
        front.page_size = 1000
        proxy = TlsProxy("vcenter", f"https://127.0.0.1:{front.server_port}", options["vcenter_ca_cert"], self.tls)
        return proxy, {**options, "vcenter_port": proxy.port, "cluster_name": "elm"}

    def use_small_pages(self, proxy):
        self.vcenter.front.page_size = 2
        return lambda exchange: call_of(exchange) == "ContinueRetrievePropertiesEx"

    def is_write(self, exchange):
        return not READS.search(call_of(exchange))

    def is_cue(self, exchange):
        return call_of(exchange) == "PowerOffVM_Task"

    def retain_mark(self):
        self.vcenter.set_attribute(self.elm.folder, "retain", "true")
        return Intrusion(
            held=[f"folder {INFRA_ID}"],
            excused=self.frame,
            undo=lambda: self.vcenter.set_attribute(self.elm.folder, "retain", "false"),
        )

    def stranger(self):
        vm = self.vcenter.vm("payroll", folder=self.elm.folder, on=False)
        return Intrusion([f"folder {INFRA_ID}"], foreign=["vm payroll"], undo=vm.Destroy_Task)

    def late_arrival(self):
        self.vcenter.vm(f"{INFRA_ID}-worker-0", folder=self.elm.folder, tags=[self.elm.tag])
        return Intrusion(going=[f"vm {INFRA_ID}-worker-0"])

    def neighbours_create(self):
        name = f"elm{next(self.numbers)}"
        marked_vm(self.vcenter, f"{name}-master-0", name)
        return Intrusion(foreign=[f"vm {name}-master-0"])
