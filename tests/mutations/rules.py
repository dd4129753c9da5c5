"""One way to break each safety rule, and the check that must notice."""

from __future__ import annotations

from typing import NamedTuple

GRAPHS = "tests/unit/core/test_random_graphs.py::"
CAMPAIGN = "tests/integration/chaos/test_campaign.py::"
FAULTED = CAMPAIGN + "test_under_faults_nothing_is_lost_success_is_true_and_the_next_run_finishes"


class Edit(NamedTuple):
    path: str  # under plugins/module_utils
    old: str
    new: str


class Check(NamedTuple):
    test: str
    # What the failure must say, so that a broken import or a lab that is down does not pass for a catch.
    says: str = "AssertionError"
    # For a test of the campaign: its CHAOS_ONLY.
    only: str = ""


class Mutation(NamedTuple):
    rule: int
    what: str
    edits: list[Edit]
    check: Check


PLANS = Check(GRAPHS + "test_no_plan_deletes_what_is_foreign_retained_or_needed_and_its_order_is_valid")
RUNS = Check(GRAPHS + "test_a_preview_writes_nothing_and_predicts_a_run_that_leaves_exactly_what_must_stay")


def campaign(lab: str, only: str, says: str) -> Check:
    return Check(f"{FAULTED}[{lab}]", says, only)


MUTATIONS = [
    Mutation(
        1,
        "names match by prefix",
        [Edit("core/belongings.py", "proof.cluster == cluster.key", "proof.cluster.startswith(cluster.key)")],
        campaign("clouddns", "0", "LOSS: blog."),
    ),
    Mutation(
        2,
        "a name that fits two clusters picks the first",
        [Edit("core/selection.py", "if len(fitting) > 1:", "if False:")],
        Check(
            "tests/integration/vsphere/test_teardown.py::test_two_installs_of_one_name_are_refused_until_one_is_picked",
            "DID NOT RAISE",
        ),
    ),
    Mutation(
        3,
        "a retain mark is ignored",
        [Edit("core/retention.py", "if mark.retains:", "if False:")],
        PLANS,
    ),
    Mutation(
        4,
        "a disk that stays is not saved from its server's delete",
        [Edit("core/steps.py", "if step.spare:", "if False:")],
        RUNS,
    ),
    Mutation(
        5,
        "data goes unasked",
        [Edit("core/retention.py", "if is_data and not self._request.delete_volumes", "if False")],
        PLANS,
    ),
    Mutation(
        6,
        "a stranger holds nothing back",
        [Edit("core/decide.py", "return ref in self.inventory\n", "return False\n")],
        PLANS,
    ),
    Mutation(
        7,
        "an admin's listings cover every project",
        [
            Edit("providers/openstack/rest.py", 'return {"project_id": self.client.project_id}', "return {}"),
            Edit("providers/openstack/rest.py", "project is not None and project != self.client.project_id", "False"),
        ],
        # It must stay a preview: a real run would delete in the lab's other projects.
        Check(
            "tests/integration/chaos/test_one_project.py::test_an_admins_preview_shows_nothing_of_another_project",
            "another project is in the plan",
        ),
    ),
    Mutation(
        8,
        "a failed listing counts as empty",
        [Edit("core/survey.py", "gaps[key] = Gap(*key, describe(error))", "pass")],
        Check(GRAPHS + "test_under_random_faults_nothing_is_lost_success_is_true_and_a_second_run_finishes"),
    ),
    Mutation(
        9,
        "check mode carries out its plan",
        [
            Edit("core/engine.py", "if self.request.check_mode:", "if False:"),
            Edit("core/guard.py", "if self.check_mode:", "if False:"),
        ],
        RUNS,
    ),
    Mutation(
        10,
        "the fresh read is not compared with what was judged",
        [Edit("core/freshness.py", "if all(changes):", "if False:")],
        Check(GRAPHS + "test_a_retain_mark_added_after_planning_wins_with_all_that_it_needs"),
    ),
    Mutation(
        11,
        "a request may outlast the deadline",
        [Edit("core/timing.py", "return max(0.5, min(LONGEST_REQUEST_SECONDS, share, self.remaining))", "return 20")],
        campaign("clouddns", "9", "LATE: "),
    ),
    Mutation(
        12,
        "evidence goes before what it proves",
        [Edit("core/plan.py", "    planner.preserve_evidence(keeps)\n", "")],
        Check(GRAPHS + "test_killed_after_any_write_a_second_run_finishes"),
    ),
    Mutation(
        13,
        "the run ends without listing again",
        [Edit("core/engine.py", "if not sooner and results.done:", "if results.done:")],
        campaign("clouddns", "5", "FALSE SUCCESS"),
    ),
    Mutation(
        15,
        "a count that is left out goes back to its default",
        [Edit("creation/nodes.py", "count=max(least, present[name])", "count=least")],
        Check("tests/unit/create/test_nodes.py::test_a_second_create_with_any_subset_of_the_variables_removes_nothing"),
    ),
]
