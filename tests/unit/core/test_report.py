"""The report's stored form, and which blocked resource its failure names."""

from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Link, LinkType, Ref, Resource
from ansible_collections.clusterops.teardown.plugins.module_utils.core.summary import what_is_left
from tests.unit.core.world import OURS, World


def blocked_pair(obstacle):
    """`b` cannot be deleted and uses `a`, which comes first in the report."""
    needed, cause = Ref("quick", "a"), Ref("quick", "b")
    links = (Link(cause, LinkType.USES, needed),)
    resources = [
        Resource("memory", needed, tags=(OURS,)),
        Resource("memory", cause, tags=(OURS,), links=links, obstacle=obstacle),
    ]
    return World(resources).tear_down()


def test_the_cause_is_named_and_not_what_waits_for_it_whatever_its_reason_says():
    left = what_is_left(blocked_pair("the cloud says [held back]"))

    assert left.endswith(
        "incomplete. Quick b is blocked: the cloud says [held back]. Remove that obstacle, then run again."
    )


def test_a_stored_entry_starts_with_the_fields_of_format_1():
    stored = blocked_pair("locked").as_dict()["resources"][0]

    assert list(stored)[:8] == ["provider", "kind", "id", "name", "outcome", "evidence", "reason", "held_by"]
