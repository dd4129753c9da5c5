"""Builds an in-memory project with any number of clusters from four installers, and lists it."""

from __future__ import annotations

from collections import defaultdict
from types import SimpleNamespace

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import (
    Context,
    Kind,
    Provider,
    Rights,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Link, LinkType, Ref, Resource
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.account import MeterReading
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.openstack.details import (
    FixedIp,
    LoadBalancerDetails,
    PortDetails,
    ProjectDetails,
    ServerDetails,
    SubnetDetails,
    VolumeCopyDetails,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.listing import Fleet, list_project
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.account.meter import (
    OpenStackMeter,
)
from tests.support.roles import ROLES

CAPO = "Created by cluster-api-provider-openstack cluster"
CSI = "cinder.csi.openstack.org/cluster"


def resource(kind, name, uses=(), details=None, **fields):
    ref = Ref(kind, f"{kind}:{name}")
    links = tuple(Link(ref, LinkType.USES, other.ref) for other in uses)
    fields.setdefault("created_at", "2020-01-01T00:00:00Z")
    if kind == "volume":
        fields = {"state": "available", "facts": {"attachments": [], "size": 1}, **fields}
    return Resource("openstack", ref, name, links=links, details=details, **fields)


def _cluster(name, alias, network, subnet, group, port, server):
    """Each dictionary holds the maker's marks for that kind. `alias` is what the cluster's controllers call it."""
    net = resource("network", **{"name": name, **network})
    sub = resource("subnet", f"a.{name}", [net], SubnetDetails(net.id), **subnet)
    firewall = resource("security_group", **{"name": name, **group})
    yield from (net, sub, firewall)
    place = PortDetails(net.id, (FixedIp(sub.id, "10.0.0.5"),), (firewall.id,), "compute:nova")
    for node in (f"{name}-master-0", f"{name}-worker-0"):
        nic = resource("port", f"{node}-0", [net, sub, firewall], place, **port)
        yield from (nic, resource("server", node, [nic], ServerDetails(boots_from_image=True), **server))
    yield resource("load_balancer", f"kube_service_{alias}_shop_web", [net, sub], LoadBalancerDetails(sub.id))
    service = f"Floating IP for Kubernetes external service shop/web from cluster {alias}"
    yield resource("floating_ip", name, description=service, releasable=True)
    yield resource("volume", f"pvc-{name}", metadata={CSI: alias}, holds_data=True)
    # What no cluster provably owns: a volume with the default name, a lost node's disk, and the user's own things.
    yield resource("volume", f"pvc-default-{name}", metadata={CSI: "kubernetes"}, holds_data=True)
    yield resource("volume", f"lost-{name}-root", description=f"Root volume for lost-{name}", holds_data=True)
    yield resource("snapshot", name, details=VolumeCopyDetails(volume_id=f"volume:pvc-{name}"), holds_data=True)
    yield resource("server_group", f"own-{name}", details=ProjectDetails("p"))
    yield resource("keypair", f"own-{name}", details=ProjectDetails("p"))


def _ours(number):
    name = f"own{number}"
    return _cluster(name, name, *[{"tags": (f"cluster-owner=team/{name}",)}] * 5)


def _capo(number):
    name, joined = f"capo{number}", f"team-capo{number}"
    group = {"name": f"k8s-cluster-{joined}-secgroup-worker", "description": "Cluster API managed group"}
    network = {"name": f"k8s-clusterapi-cluster-{joined}"}
    return _cluster(
        name, name, network, {"description": f"{CAPO} {joined}"}, group, {"description": f"{CAPO} {name}"}, {}
    )


def _openshift(number):
    name = f"ocp{number}-x7k2p"
    return _cluster(name, name, *[{"tags": (f"openshiftClusterID={name}",)}] * 5)


def _kops(number):
    name = f"kops{number}.k8s.local"
    tagged, port = {"tags": (name,)}, {"tags": ("KopsInstanceGroup=nodes", f"KubernetesCluster={name}")}
    server = {"metadata": {"KopsInstanceGroup": "nodes", "k8s": name}}
    return _cluster(name, name, tagged, tagged, {"name": f"nodes.{name}"}, port, server)


def project_with(clusters):
    makers = (_ours, _capo, _openshift, _kops)
    return [each for number in range(clusters) for each in makers[number % len(makers)](number)]


class Listed(Kind):
    def __init__(self, name, resources):
        self.name, self.resources, self.role = name, resources, ROLES[name]

    def list(self):
        return self.resources

    def reread(self, resources):
        return [each for each in resources if each in self.resources]

    def delete(self, resource):
        self.resources.remove(resource)


class InMemory(Provider):
    name = "openstack"

    def __init__(self, resources):
        by_kind = defaultdict(list, server=[])
        for each in resources:
            by_kind[each.kind].append(each)
        self.kinds = [Listed(*pair) for pair in by_kind.items()]

    def connect(self):
        """The in-memory cloud needs no login."""

    def place(self):
        return {}

    def rights(self):
        return Rights()


class InMemoryMeter(OpenStackMeter):
    """OpenStack's rules, on a cloud that has every service and whose quotas are given."""

    def __init__(self, quotas):
        super().__init__(SimpleNamespace(has=bool))
        self.quotas = quotas

    def read(self, graph):
        # One more resource makes the account work out the owners again, as a real cloud's pools do.
        return MeterReading([resource("pool", "spare")], self.quotas)


def idle_addresses(count):
    facts = {"port_forwardings": []}
    return [resource("floating_ip", f"10.1.{n // 250}.{n % 250}", releasable=True, facts=facts) for n in range(count)]


def listing_of(resources, quotas=None, **options):
    """With `quotas`, even empty ones, it takes the account too."""
    context = Context.start(Request.parse(options, check_mode=True, needs_name=False))
    meters = None if quotas is None else [InMemoryMeter(quotas)]
    return Fleet(context, {}, [list_project([InMemory(resources)], context, meters)], []).as_dict()
