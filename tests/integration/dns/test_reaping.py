from __future__ import annotations

from datetime import timedelta

from tests.integration.fleet.product import by_key, reap


def test_a_cluster_known_only_from_dns_marks_is_no_remnant_and_keeps_its_records(designate, base):
    zone = designate.zone(base)
    published = designate.published(zone, f"shop.{base}", "ci-edge")

    report = reap(**designate.variables, name_pattern="ci-*", older_than="1d", later=timedelta(days=9))

    cluster = by_key(report)["ci-edge"]
    assert (cluster["state"], cluster["action"]) == ("active", "left") and "only DNS marks" in cluster["reason"]
    assert set(designate.records(zone)) == published
