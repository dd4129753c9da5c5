"""Any common spelling of "keep" retains a resource, and does not hide its owner (docs/safety.md, rule 3)."""

from datetime import date, timedelta

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Ref, Resource
from ansible_collections.clusterops.teardown.plugins.module_utils.core.planning.retention import (
    readings,
    retaining_mark,
)
from tests.integration.teardown.runs import delete, preview, small

TODAY = date(2030, 6, 15)


def reason(retain_tags=(), **fields):
    tags = [mark for entry in retain_tags for mark in readings(entry)]
    return retaining_mark(Resource("memory", Ref("thing", "1"), **fields), TODAY, tags)


@pytest.mark.parametrize(
    "word",
    [
        "keep",
        "KEEP",
        "do-not-delete",
        "DoNotDelete",
        "do_not_delete",
        "do not delete",
        "no-delete",
        "nodelete",
        "Preserve",
        "protected",
        "example.com/keep",
        "do-not-delete-2031",
        "never-delete",
        "deletion_protection",
    ],
)
def test_the_usual_words_keep_a_resource_and_are_quoted(word):
    assert reason(tags=(word,)) == reason(metadata={word: ""}) == f"marked {word}"
    assert reason(metadata={word: "yes"})
    assert not reason(metadata={word: "false"})


@pytest.mark.parametrize("tag", ["retain true", "retain until 2031-03-31", "keep: yes", "audit - do not delete"])
def test_a_tag_with_spaces_keeps(tag):
    assert reason(tags=(tag,)) == f"marked {tag}"


@pytest.mark.parametrize(
    "text",
    [
        *("Retain.", "[retain]", "(retain=yes)", "retain: no one may delete this", "DO NOT DELETE!", "db, please keep"),
        *("for the ingress retain=true", "used in cluster do not delete", "protected by ops", "don\u2019t delete"),
    ],
)
def test_a_description_as_people_write_it_keeps(text):
    assert reason(description=text)


@pytest.mark.parametrize(
    "text",
    [
        "keepalived VIP",
        "housekeeping",
        "retain until 2020-01-01",
        "Kubernetes external service keep/web from cluster prod",
        "Kubernetes ingress web in namespace protected from cluster keep",
        "Kubernetes ingress keep in namespace web from cluster prod",
        "Security Group for web/db Service LoadBalancer in cluster keep",
        "Added by openshift-install do not remove",
    ],
)
def test_a_word_that_only_holds_a_keep_word_or_names_something_does_not_keep(text):
    assert not reason(description=text)


def test_a_plea_in_a_note_keeps_but_not_in_a_clusters_name_or_a_copied_manifest():
    assert reason(metadata={"note": "the database, please do not delete"})
    assert not reason(metadata={"cluster-owner": "do-not-delete-2", "applied": '{"file": "# do not delete"}'})


@pytest.mark.parametrize("entry", ["pinned hold", "pinned;hold", "{'pinned': True}", "Pinned"])
def test_retain_tags_are_read_as_meant_and_found_in_descriptions(entry):
    assert reason([entry], tags=("pinned",))
    assert reason([entry], description="the database (pinned)")
    assert not reason([entry], tags=("unpinned",), description="pinned-down")


def test_an_entry_of_retain_tags_that_matches_nothing_warns(fast):
    prod = small(fast.build, tags=["pinned"])

    run = preview(retain_tags="pinned, pined")

    assert run.outcomes[prod.network] == "retained"
    assert run.report.warnings == (
        "retain_tags names pined, which none of the cluster's resources has. Check its spelling.",
    )


@pytest.mark.parametrize(
    "written", ["{} cluster-protected", "Needed by Bob, cluster-protected. {}", "cluster-protected for audit: {}"]
)
def test_a_protection_appended_to_the_installers_description_refuses_the_cluster(fast, written):
    prod = small(fast.build, router=True)
    fast.edit(prod.router, description=written.format(fast.record(prod.router)["description"]))

    with pytest.raises(Refusal, match=f"is protected.*{prod.router}"):
        delete()


@pytest.mark.parametrize("written", ["{} retain", "keep - {}", "{} (audit: do not delete)", "{}, Bob says keep"])
def test_a_mark_in_any_description_hides_no_resource_from_its_maker(fast, written):
    fast.load("capo")
    plain = preview(delete_volumes=True)
    described = [key for key in plain.outcomes if key in fast.ids() and fast.record(key).get("description")]
    for key in described:
        fast.edit(key, description=written.format(fast.record(key)["description"]))

    marked = preview(delete_volumes=True)

    assert {key: e.evidence for key, e in marked.entries.items()} == {k: e.evidence for k, e in plain.entries.items()}
    assert len(described) > 10 and marked.having("retained") >= set(described)


def test_what_a_retained_stranger_needs_is_retained_and_the_run_is_complete(fast):
    prod = small(fast.build)
    fast.build.server("database", [fast.build.port(prod.network, "database")], tags=["retain"])

    run = delete()

    assert run.complete
    assert (run.outcomes[prod.network], run.outcomes[prod.cp_0_port]) == ("retained", "deleted")
    assert "needed by retained server database" in run.reason(prod.network)


def test_retain_until_goes_by_the_clouds_clock(fast):
    fast.store.clock_ahead = timedelta(days=-2)
    prod = small(fast.build, tags=[f"retain-until={fast.store.now().date()}"])

    assert delete().outcomes[prod.network] == "retained"
