"""Every OpenStack kind.

To add one, write its file and put its class in KINDS. If a kind's `links` reads the links of another kind, put it after
that kind.
"""

from __future__ import annotations

from .application_credentials import ApplicationCredentials
from .backups import Backups
from .containers import Containers
from .floating_ips import FloatingIps, PortForwardings
from .images import Images
from .keypairs import Keypairs
from .load_balancer_parts import HealthMonitors, L7Policies, L7Rules, Listeners, Members, Pools
from .load_balancers import LoadBalancers
from .magnum_clusters import MagnumClusters
from .networks import Networks, Subnets
from .neutron_policies import QosPolicies, SegmentRanges, SubnetPools
from .ports import Ports
from .rest import RestKind
from .router_interfaces import RouterInterfaces
from .routers import RouterRoutes, Routers
from .secrets import SecretContainers, Secrets
from .security_groups import SecurityGroups
from .server_groups import ServerGroups
from .servers import Servers
from .share_networks import ShareNetworks
from .shares import Shares, ShareSnapshots
from .stacks import Stacks
from .trunks import Trunks
from .trustees import Trustees
from .volumes import Snapshots, Volumes

KINDS: tuple[type[RestKind], ...] = (
    Servers,
    Ports,
    LoadBalancers,
    Volumes,
    Snapshots,
    Images,
    ServerGroups,
    Keypairs,
    Networks,
    Subnets,
    Routers,
    RouterInterfaces,
    RouterRoutes,
    Trunks,
    SecurityGroups,
    FloatingIps,
    PortForwardings,
    SubnetPools,
    QosPolicies,
    SegmentRanges,
    Listeners,
    Pools,
    Members,
    HealthMonitors,
    L7Policies,
    L7Rules,
    Backups,
    Shares,
    ShareSnapshots,
    ShareNetworks,
    Containers,
    Secrets,
    SecretContainers,
    Stacks,
    ApplicationCredentials,
    Trustees,
    MagnumClusters,
)
