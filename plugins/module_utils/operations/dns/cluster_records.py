"""Publishes or removes a cluster's DNS records, for the module dns_cluster_records."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ...core.discovery.provider import Context
from ...core.report import Report
from ...core.text import printable, some
from ...providers.connections import NoProvider, ProviderSettings, build_providers, choose_providers, connected
from ...providers.dns.kinds import KIND_NAMES
from ...providers.dns.record_kind import Records
from ..result import OperationResult
from ..teardown import tear_down
from .desired_records import RecordSettings
from .publish import Publication, Publisher
from .selection import Selection

PROVIDERS = ("openstack", "clouddns")


def remove(context: Context, progress: Callable[[str], None] = lambda line: None) -> Report:
    """Removes DNS records only. Other kinds are listed too, because an address's owner is evidence for its records."""
    if not context.request.settings.of(RecordSettings).names_records:
        return tear_down(context, PROVIDERS, progress, scope=lambda resource, discovery: resource.kind in KIND_NAMES)
    selection = Selection(context.request)
    report = tear_down(context, PROVIDERS, progress, scope=selection.holds)
    if selection.unmatched and not report.not_checked:
        warning = f"The cluster has no such record at {some(selection.unmatched)}. It may be gone already."
        return replace(report, warnings=(*report.warnings, warning))
    return report


def publish(context: Context) -> Publication:
    publisher = Publisher(context)
    if not publisher.has_work or Records.name in context.request.skip_kinds:
        return publisher.result
    try:
        choice = choose_providers(context.request.settings.of(ProviderSettings), PROVIDERS)
    except NoProvider:
        if publisher.was_asked:
            raise
        publisher.result.warnings.append(
            f"No DNS provider is enabled, so {publisher.domain} got no records. "
            "To publish them, give the credentials of Designate or Cloud DNS."
        )
        return publisher.result
    publisher.result.warnings += choice.warnings
    with connected(build_providers(choice.specs, context)) as providers:
        kinds = [kind for provider in providers for kind in provider.kinds]
        return publisher.run([kind.backend for kind in kinds if isinstance(kind, Records)])


def as_result(publication: Publication, preview: bool = False) -> OperationResult:
    failures = " ".join(publication.failures)
    return OperationResult(
        bool(publication.edits),
        {"records": publication.records, "summary": publication.summary_lines(preview)},
        diff=publication.as_diff(),
        warnings=publication.warnings,
        failure=printable(f"Not every record was published. {failures}") if publication.failures else "",
    )
