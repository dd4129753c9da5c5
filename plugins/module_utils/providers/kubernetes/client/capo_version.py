"""Which release of Cluster API Provider OpenStack the management cluster runs."""

from __future__ import annotations

import re

from ....core.errors import Forbidden
from ....domain.capi.fields import each
from . import api_types
from .objects_api import KubernetesClient

_LABEL = "cluster.x-k8s.io/provider=infrastructure-openstack"
_RELEASE = re.compile(r"capi-openstack-controller:v(\d+)\.(\d+)\.(\d+)")
_SPARES_BASTION_ADDRESS = (0, 12, 2)


def threat_to_bastion_address(client: KubernetesClient) -> str:
    """Returns why CAPO may delete the bastion's address even though the spec names it.

    Returns an empty string when CAPO is v0.12.2 or later, which leaves that address alone.
    """
    # OpenStackClusterIdentity was added after v0.12.2, and checking that it is served needs no permission.
    if client.api_version(api_types.OPENSTACK_IDENTITY):
        return ""
    try:
        deployments = list(client.listing(api_types.DEPLOYMENT, labels=_LABEL))
    except Forbidden:
        return "its version is unknown, because this login is not allowed to list Deployments"
    images = [image for found in deployments for image in each(found, "spec.template.spec.containers", "image")]
    releases = [tuple(map(int, match.groups())) for match in map(_RELEASE.search, images) if match]
    if not releases:
        return "its version is unknown, because no Deployment has an image capi-openstack-controller:v<version>"
    return "" if min(releases) >= _SPARES_BASTION_ADDRESS else "it is v{}.{}.{}".format(*min(releases))
