"""The module options that the OpenStack provider reads."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ....core.settings import Options
from ....core.text import clean

DEFAULT_CONTROLLER_TIMEOUT = 300
DEFAULT_EXPIRY_WARNING_DAYS = 14

# The options that override clouds.yaml, and openstacksdk's name for each.
_SDK_NAMES = {
    "openstack_auth": "auth",
    "openstack_auth_type": "auth_type",
    "openstack_region_name": "region_name",
    "openstack_interface": "interface",
    "openstack_validate_certs": "verify",
    "openstack_ca_cert": "cacert",
    "openstack_client_cert": "cert",
    "openstack_client_key": "key",
}


@dataclass(frozen=True)
class OpenStackSettings:
    # The name of an entry in clouds.yaml. Not shown, because a user may paste a whole entry here by mistake.
    cloud: str = field(default="", repr=False)
    config_file: str = ""
    # The name or id of the project to act on, when it is not the login's own.
    project: str = ""
    # Values that win over clouds.yaml, under openstacksdk's names, such as {"region_name": "RegionOne"}.
    overrides: Mapping[str, Any] = field(default_factory=dict, repr=False)
    # Seconds for one request. With 0, the run's deadline decides.
    api_timeout: int = 0
    # Seconds that Magnum gets to delete a cluster's resources, before we delete them ourselves.
    controller_timeout: int = DEFAULT_CONTROLLER_TIMEOUT
    expiry_warning_days: int = DEFAULT_EXPIRY_WARNING_DAYS

    @classmethod
    def parse(cls, options: Options) -> OpenStackSettings:
        cloud = options.get("openstack_cloud")
        overrides = {theirs: options[ours] for ours, theirs in _SDK_NAMES.items() if options.get(ours) is not None}
        return cls(
            cloud="" if isinstance(cloud, Mapping) else clean(cloud),
            config_file=clean(options.get("openstack_config_file")),
            project=clean(options.get("openstack_project")),
            overrides={**cloud, **overrides} if isinstance(cloud, Mapping) else overrides,
            api_timeout=options.get("openstack_api_timeout") or 0,
            controller_timeout=options.get("controller_timeout") or DEFAULT_CONTROLLER_TIMEOUT,
            expiry_warning_days=options.get("expiry_warning_days", DEFAULT_EXPIRY_WARNING_DAYS),
        )
