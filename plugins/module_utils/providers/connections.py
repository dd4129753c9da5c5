"""Chooses the providers of a run, and logs in to them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.discovery.provider import Context, Provider, ProviderSpec
from ..core.errors import AccessFault, Refusal
from ..core.settings import Options
from ..core.text import items, printable
from .registry import PROVIDERS


class NoProvider(Refusal):
    """No option and no environment variable names a provider."""


@dataclass(frozen=True)
class ProviderSettings:
    """The options that decide which providers a run uses."""

    # The names in cluster_providers.
    listed: tuple[str, ...] = ()
    # The providers that have a connection option set, such as openstack for openstack_cloud.
    configured: frozenset[str] = frozenset()
    has_workload_kubeconfig: bool = False
    # The providers that must not be used, whatever the options and the environment name.
    barred: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, options: Options) -> ProviderSettings:
        return cls(
            tuple(name.lower() for name in items(options.get("cluster_providers"))),
            frozenset(spec.name for spec in PROVIDERS if any(options.get(name) for name in spec.named_by)),
            bool(options.get("workload_kubeconfig")),
        )


class ChosenProviders(NamedTuple):
    specs: list[ProviderSpec]
    # The names of the providers that have credentials but are not used.
    left_out: list[str]

    @property
    def warnings(self) -> list[str]:
        text = "There are credentials for {}, but that provider is not enabled. To use it, add it to cluster_providers."
        return [text.format(name) for name in self.left_out]


def choose_providers(wanted: ProviderSettings, among: Sequence[str] = ()) -> ChosenProviders:
    """cluster_providers decides, else the connection options, else the environment. `among` limits the choice."""
    usable = [spec for spec in PROVIDERS if (not among or spec.name in among) and spec.name not in wanted.barred]
    by_variable = [spec for spec in usable if spec.name in wanted.configured]
    by_environment = [spec for spec in usable if any(os.environ.get(name) for name in spec.environment)]
    asked = wanted.listed
    known = [spec.name for spec in PROVIDERS]
    if unknown := [name for name in asked if name not in known]:
        raise Refusal(f"cluster_providers names {printable(', '.join(unknown))}.", f"Choose from {', '.join(known)}.")
    if asked:
        specs = [spec for spec in usable if spec.name in asked]
    else:
        specs = by_variable or by_environment or (usable if len(usable) == 1 and among else [])
    if not specs:
        ways = ", ".join(f"{spec.named_by[0]} ({spec.name})" for spec in usable)
        raise NoProvider("No provider is named.", f"Set one or more of {ways}, or list them in cluster_providers.")
    if wanted.has_workload_kubeconfig and not among and all(spec.name != "kubernetes" for spec in specs):
        raise Refusal(
            "workload_kubeconfig is set, but the kubernetes provider is not enabled, so its keep marks would "
            "be ignored.",
            "Add kubernetes to cluster_providers.",
        )
    left_out = [spec.name for spec in usable if spec not in specs and spec in (*by_variable, *by_environment)]
    return ChosenProviders(specs, left_out)


def including(wanted: ProviderSettings, names: Sequence[str]) -> ProviderSettings:
    """Adds providers that the run cannot do without, to those that the user's options choose."""
    if missing := [name for name in names if wanted.listed and name not in wanted.listed]:
        raise Refusal(f"cluster_providers leaves out {', '.join(missing)}, which this run needs.", "Add it there.")
    # management_kubeconfig must not switch off the providers that the environment names.
    others = replace(wanted, configured=wanted.configured - {"kubernetes"}, has_workload_kubeconfig=False)
    try:
        chosen = [spec.name for spec in choose_providers(others).specs]
    except NoProvider:
        chosen = []
    return replace(wanted, listed=tuple(dict.fromkeys([*chosen, *names])))


def build_providers(specs: Sequence[ProviderSpec], context: Context) -> list[Provider]:
    known = sorted({name for spec in PROVIDERS for name in spec.kind_names})
    if unknown := [kind for kind in context.request.skip_kinds if kind not in known]:
        raise Refusal(f"skip_kinds names {printable(', '.join(unknown))}.", f"The kinds are {', '.join(known)}.")
    return [spec.build(context) for spec in specs]


@contextmanager
def connected(providers: Sequence[Provider]) -> Iterator[Sequence[Provider]]:
    """Logs in to all providers in parallel. Logs out of all of them at the end, even after an error."""
    with ExitStack() as stack:
        for provider in providers:
            stack.callback(provider.close)
        with ThreadPoolExecutor(len(providers)) as pool:
            logins = [pool.submit(provider.connect) for provider in providers]
        for error in filter(None, (login.exception() for login in logins)):
            if isinstance(error, AccessFault):
                error.logged_in = tuple(
                    p.name for p, login in zip(providers, logins, strict=True) if not login.exception()
                )
            raise error
        yield providers
