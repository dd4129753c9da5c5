"""The options that only cluster_purge reads."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.settings import Options
from ...core.text import items


@dataclass(frozen=True)
class PurgeSettings:
    purge: bool
    # True for floating_ip_mode=disassociate, which forbids the delete of any address.
    keeps_addresses: bool
    # The addresses, ids and tags in api_floating_ip and floating_ip_pool.
    own_addresses: tuple[str, ...]

    @classmethod
    def parse(cls, options: Options) -> PurgeSettings:
        return cls(
            purge=options.get("purge") is True,
            keeps_addresses=options.get("floating_ip_mode") == "disassociate",
            own_addresses=(*items(options.get("api_floating_ip")), *items(options.get("floating_ip_pool"))),
        )
