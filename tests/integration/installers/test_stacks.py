"""Heat stacks, on the real engine."""

import pytest

from tests.integration.teardown.runs import delete, preview
from tests.lab.clusters import extras

OWNER = ["cluster-owner=prod"]
GROUP = {"type": "OS::Neutron::SecurityGroup"}
ADDRESS = {"type": "OS::Neutron::FloatingIP", "properties": {"floating_network": "public"}}


def nested(part):
    return {"type": "OS::Heat::ResourceGroup", "properties": {"count": 1, "resource_def": part}}


def test_a_stack_goes_with_what_its_nested_stacks_made(project, build):
    extras.stack(build, "theirs", {"group": GROUP}, ["cluster-owner=prod-2"])
    before = project.snapshot()
    aliases = {"resource_registry": {"Optional::Group": GROUP["type"]}}
    wanted = {"nodes": nested({"type": "Optional::Group"}), "address": ADDRESS}
    stack = extras.stack(build, "ours", wanted, OWNER, environment=aliases)
    parts = extras.stack_resources(build, stack)

    result = delete()

    assert result.outcomes == dict.fromkeys([stack, parts["0"], parts["address"]], "deleted")
    assert project.snapshot() == before


def test_a_retained_part_keeps_its_stack_and_a_retained_stack_its_parts(project, build):
    stack = extras.stack(build, "ours", {"nodes": nested(GROUP), "other": GROUP}, OWNER)
    kept = extras.stack_resources(build, stack)["0"]
    assert set(preview(retain_ids=[stack]).outcomes.values()) == {"retained"}
    build.tag("security-groups", kept, "retain")

    result = delete()

    assert {stack, kept} <= set(project.snapshot()) == result.having("retained")
    assert result.complete


def test_what_the_template_spares_stays_and_the_stack_goes(project, build):
    external = build.security_group("the user's")
    parts = {"external": {**GROUP, "external_id": external}, "kept": {**GROUP, "deletion_policy": "Retain"}}
    stack = extras.stack(build, "ours", parts, OWNER)
    kept = extras.stack_resources(build, stack)["kept"]

    assert delete().outcomes == {stack: "deleted", external: "retained", kept: "retained"}
    assert set(project.snapshot()) == {external, kept}


def test_a_part_that_cannot_be_examined_makes_the_stack_data(project, build):
    stack = extras.stack(build, "ours", {"files": {"type": "OS::Swift::Container"}}, OWNER)
    before = project.snapshot()

    assert delete().outcomes == {stack: "retained"}
    assert project.snapshot() == before


@pytest.mark.parametrize("mode", ["auto", "disassociate"])
def test_heat_is_not_sent_after_an_address_that_was_released(project, build, mode):
    stack = extras.stack(build, "ours", {"address": ADDRESS}, OWNER)
    address = extras.stack_resources(build, stack)["address"]
    if mode == "auto":
        project.forbid_floating_ip_delete()

    result = delete(floating_ip_mode=mode)

    assert result.outcomes == {stack: "blocked", address: "released"}
    assert project.snapshot("stack")[stack]["stack_status"] == "CREATE_COMPLETE"


def test_a_stack_that_magnum_has_forgotten_is_unproven_until_claimed(project, build):
    stack = extras.stack(build, "prod-abcdefgh2345", {"group": GROUP})
    group = extras.stack_resources(build, stack)["group"]

    assert delete().outcomes == {stack: "unproven", group: "unproven"}
    assert delete(claim_ids=[stack]).complete
    assert project.snapshot().names() == []
