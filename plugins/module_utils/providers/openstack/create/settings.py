"""The options that only the OpenStack backend of create reads."""

from __future__ import annotations

from dataclasses import dataclass

from ....core.settings import Options


@dataclass(frozen=True)
class OpenStackCreateSettings:
    # Empty means the cloud's default, or the provider of the existing load balancer.
    load_balancer_provider: str = ""
    # None means that existing server groups may have any policy.
    server_group_policy: str | None = None

    @classmethod
    def parse(cls, options: Options) -> OpenStackCreateSettings:
        return cls(options.get("load_balancer_provider", ""), options.get("server_group_policy"))
