"""One way to break each safety rule, and the check that must notice."""

from __future__ import annotations

from typing import NamedTuple

GRAPHS = "tests/unit/core/test_random_graphs.py::"
CAMPAIGN = "tests/integration/chaos/test_campaign.py::"
FAULTED = CAMPAIGN + "test_under_faults_nothing_is_lost_success_is_true_and_the_next_run_finishes"
PURGE = "tests/integration/purge/test_on_openstack.py::"
SAFETY = "tests/unit/safety/test_"
TAGGED = "tests/integration/tagged/test_"


class Edit(NamedTuple):
    path: str  # under plugins/module_utils
    old: str
    new: str


class Check(NamedTuple):
    test: str
    # Text that the failure must contain, so that a broken import or a stopped lab does not count as catching the
    # mutation.
    says: str = "AssertionError"
    # For a test of the fault campaign: the value of CHAOS_ONLY.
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
        [
            Edit(
                "core/ownership/cluster_resources.py",
                "dict(self._owned[key])",
                "{r: p for r, p in self._ownership.owners.items() if p.cluster.startswith(key)}",
            )
        ],
        campaign("clouddns", "0", "LOSS: blog."),
    ),
    Mutation(
        2,
        "a name that fits two clusters picks the first",
        [Edit("core/ownership/selection.py", "if len(fitting) > 1:", "if False:")],
        Check(
            "tests/integration/vsphere/test_teardown.py::test_two_installs_of_one_name_are_refused_until_one_is_picked",
            "DID NOT RAISE",
        ),
    ),
    Mutation(
        3,
        "a retain mark is ignored",
        [Edit("core/planning/retention.py", "if mark.retains:", "if False:")],
        PLANS,
    ),
    Mutation(
        3,
        "a resource that must stay is repaired",
        [
            Edit(
                "core/planning/plan.py",
                "    planner.add_repairs()\n",
                "    planner.add_repairs()\n    [planner._add(Step(Action.REPAIR, r)) for r in graph if r.repair]\n",
            )
        ],
        Check(
            "tests/integration/states/test_broken_clusters.py::test_no_repair_touches_a_retained_or_foreign_resource",
            "a repair touched what must stay",
        ),
    ),
    Mutation(
        4,
        "a disk that stays is not saved from its server's delete",
        [Edit("core/execution/steps.py", "if step.spare:", "if False:")],
        RUNS,
    ),
    Mutation(
        5,
        "data goes unasked",
        [Edit("core/planning/retention.py", "if is_data and not self.request.delete_volumes", "if False")],
        PLANS,
    ),
    Mutation(
        6,
        "a stranger holds nothing back",
        [Edit("core/planning/decide.py", "return ref in self.graph\n", "return False\n")],
        PLANS,
    ),
    Mutation(
        7,
        "an admin's listings cover every project",
        [
            Edit("providers/openstack/kinds/rest.py", 'return {"project_id": self.client.project_id}', "return {}"),
            Edit(
                "providers/openstack/kinds/rest.py",
                "project is not None and project != self.client.project_id",
                "False",
            ),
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
        [Edit("core/discovery/discover.py", "listed.failures[key] = error", "pass")],
        Check(GRAPHS + "test_under_random_faults_nothing_is_lost_success_is_true_and_a_second_run_finishes"),
    ),
    Mutation(
        9,
        "check mode carries out its plan",
        [
            Edit("core/execution/engine.py", "if self.request.check_mode:", "if False:"),
            Edit("core/guard.py", "if self.check_mode:", "if False:"),
        ],
        RUNS,
    ),
    Mutation(
        10,
        "the fresh read is not compared with what was judged",
        [Edit("core/execution/freshness.py", "if all(changes):", "if False:")],
        Check(GRAPHS + "test_a_retain_mark_added_after_planning_wins_with_all_that_it_needs"),
    ),
    Mutation(
        11,
        "a request may outlast the deadline",
        [Edit("core/timing.py", "return max(0.5, min(self._request_seconds, self.remaining))", "return 20")],
        campaign("clouddns", "9", "LATE: "),
    ),
    Mutation(
        12,
        "evidence goes before what it proves",
        [Edit("core/planning/plan.py", "    planner.preserve_evidence(keeps)\n", "")],
        Check(GRAPHS + "test_killed_after_any_write_a_second_run_finishes"),
    ),
    Mutation(
        13,
        "the run ends without listing again",
        [Edit("core/execution/engine.py", "if not before_logout and results.done:", "if results.done:")],
        campaign("clouddns", "5", "FALSE SUCCESS"),
    ),
    Mutation(
        15,
        "a count that is left out goes back to its default",
        [Edit("domain/create/nodes.py", "count=max(least, present[name])", "count=least")],
        Check(
            "tests/unit/operations/create/test_nodes.py::test_a_second_create_with_any_subset_of_the_variables_removes_nothing"
        ),
    ),
    Mutation(
        2,
        "a contested port leaves its server uncontested",
        [Edit("core/ownership/owners.py", " or any(len(proofs) > 1 for proofs in parents)", "")],
        Check(
            SAFETY
            + "other_peoples_resources.py::test_the_server_behind_a_contested_port_is_contested_and_so_are_its_disks"
        ),
    ),
    Mutation(
        2,
        "clusters with the same marks count as one",
        [Edit("core/ownership/owners.py", "if len(found) < (1 if wanted_suffix else 2):", "if True:")],
        Check(
            SAFETY
            + "other_peoples_resources.py::test_two_clusters_with_the_same_marks_are_refused_and_a_key_picks_one",
            "DID NOT RAISE",
        ),
    ),
    Mutation(
        5,
        "an unread Service's address is deleted",
        [Edit("makers/unread_kubernetes.py", " and not services_read:", " and services_read:")],
        Check(
            SAFETY + "released_addresses.py::test_a_services_address_is_released_when_the_workload_cluster_was_not_read"
        ),
    ),
    Mutation(
        13,
        "a new cluster is swept as a late arrival",
        [Edit("core/execution/prior_findings.py", "if signs:", "if False:")],
        Check(
            SAFETY + "other_peoples_resources.py::test_a_cluster_that_is_created_during_the_delete_is_not_swept",
            "assert (not True)",
        ),
    ),
    Mutation(
        14,
        "a field that was not sent counts as empty",
        [Edit("providers/openstack/kinds/rest.py", "**{name: self.unsent(name) for name in unsent},", "")],
        Check(SAFETY + "unknown_is_not_absent.py::test_a_field_that_was_not_sent_is_not_taken_for_empty"),
    ),
    Mutation(
        14,
        "a failed listing hides no protection",
        [Edit("core/discovery/clearance.py", "if hiding_marks:", "if False:")],
        Check(
            SAFETY
            + "unknown_is_not_absent.py::test_a_failed_listing_that_could_hide_a_protection_holds_the_whole_cluster"
        ),
    ),
    Mutation(
        14,
        "what a listing leaves out counts as gone",
        [Edit("core/discovery/discover.py", "missing[ref.kind].append(ref.id)", "pass")],
        Check(
            SAFETY + "unknown_is_not_absent.py::test_a_server_that_the_listing_leaves_out_is_read_by_id",
            "DID NOT RAISE",
        ),
    ),
    Mutation(
        15,
        "an empty selector selects everything",
        [
            Edit(
                "operations/address_release.py",
                "any(options.get(name) is not None for",
                "any(items(options.get(name)) for",
            )
        ],
        Check(SAFETY + "released_addresses.py::test_floating_ip_release_with_an_empty_selector_takes_no_address"),
    ),
    Mutation(
        16,
        "a restored volume counts as a node disk",
        [Edit("core/ownership/evidence.py", "if not self.graph[finding.ref].copy_of:", "if True:")],
        Check(SAFETY + "other_peoples_resources.py::test_a_volume_restored_from_a_node_disks_backup_is_data"),
    ),
    Mutation(
        16,
        "a snapshot's inherited mark proves its owner",
        [Edit("core/ownership/owners.py", "if not resource.copy_of or resource.holds_data:", "if True:")],
        Check(
            SAFETY + "other_peoples_resources.py::test_a_snapshot_that_inherited_the_owner_from_an_image_is_unproven"
        ),
    ),
    Mutation(
        17,
        "what stayed is not confirmed",
        [Edit("core/execution/engine.py", "self.report_builder.note_gone(gone)", "pass")],
        Check(SAFETY + "checked_reports.py::test_a_retained_resource_that_has_gone_fails_the_run_and_is_read_first"),
    ),
    Mutation(
        18,
        "a tag is written where CAPO resets them",
        [Edit("providers/openstack/kinds/neutron.py", "if add and capo_resets_tags(resource):", "if False:")],
        Check(
            "tests/integration/kubernetes/test_live_controllers.py::test_no_mark_of_a_teardown_is_one_that_capo_resets",
            "Missing input for argument [Tags]",
        ),
    ),
    Mutation(
        15,
        "a protective variable with two letters swapped is ignored",
        [Edit("../plugin_utils/near_misses.py", "return swapped or ", "return ")],
        Check(
            "tests/unit/frontend/test_variable_guard.py::test_no_one_letter_slip_in_a_protective_name_passes_in_silence",
            "passed for",
        ),
    ),
    Mutation(
        6,
        "a purge deletes an address that someone uses again",
        [Edit("operations/purge/leftovers.py", "evidence.keeps.setdefault(ref, Keep(ref, reason))", "pass")],
        Check(PURGE + "test_an_address_that_is_in_use_reserved_or_the_users_stays"),
    ),
    Mutation(
        2,
        "a purge takes a namesake's released address",
        [Edit("operations/purge/released.py", " and has_namesake(cluster, clusters)", " and False")],
        Check(PURGE + "test_a_mark_with_only_a_name_is_unproven_while_a_namesake_exists"),
    ),
    Mutation(
        2,
        "another cluster's owner_tags are not refused",
        [Edit("core/ownership/selection.py", "refuse_conflicts(cluster, ownership)", "pass")],
        Check(TAGGED + "refusals.py::test_marks_that_were_left_from_another_clusters_run_are_refused", "DID NOT RAISE"),
    ),
    Mutation(
        15,
        "teardown_scope=workloads deletes the installer's resources too",
        [Edit("operations/workloads/narrowing.py", ".items() if ref in self.workloads}", ".items()}")],
        Check(TAGGED + "workloads_scope.py::test_only_a_services_listener_goes_from_the_installers_load_balancer"),
    ),
]
