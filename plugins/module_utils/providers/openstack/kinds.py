"""Every OpenStack kind. One whose `links` reads another's comes after it."""

from __future__ import annotations

from .floating_ips import FloatingIps, PortForwardings
from .images import Images
from .keypairs import Keypairs
from .load_balancer_parts import HealthMonitors, L7Policies, L7Rules, Listeners, Members, Pools
from .load_balancers import LoadBalancers
from .networks import Networks, Subnets
from .ports import Ports
from .rest import RestKind
from .routers import RouterInterfaces, RouterRoutes, Routers
from .security_groups import SecurityGroups
from .server_groups import ServerGroups
from .servers import Servers
from .trunks import Trunks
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
    Listeners,
    Pools,
    Members,
    HealthMonitors,
    L7Policies,
    L7Rules,
)
