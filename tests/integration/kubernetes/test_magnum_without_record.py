"""Magnum's record is gone, and a Cluster API driver's objects are still on the management cluster."""

from __future__ import annotations

import pytest

from tests.integration.kubernetes.runs import outcome, remove_addons, tear_down
from tests.integration.magnum.test_teardown import SMALL
from tests.lab.clusters import magnum, workloads
from tests.lab.kubernetes import magnum as driver_objects
from tests.lab.kubernetes.capo import Capo

pytestmark = pytest.mark.fast_tier


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


def lose(build, management, driver, live=True):
    """Returns the cloud's resources, and the objects. A cluster that is not `live` has lost its Cluster too."""
    made = magnum.magnum(build, "prod", driver, recorded=False, **SMALL)
    made["credential"] = magnum.credential(build, made.magnum_cluster, driver)
    where = driver_objects.namespace(management, driver, build.project.id)
    objects = driver_objects.objects(management, driver, where, made.magnum_cluster, made.stack_id)
    if live:
        objects.append(Capo(management, build.project).record(made, where, made.stack_id))
    if live and driver == "capi":
        management.api.patch(objects[-1], {"metadata": {"labels": {"cluster-uuid": made.magnum_cluster}}})
    return made, objects


def options(management, made, named_by):
    name = {"name": "prod", "uuid": made.magnum_cluster, "stack_id": made.stack_id}[named_by]
    return management.options | {"openstack_cloud": "lab", "cluster_name": name}


@pytest.mark.parametrize(
    ("driver", "named_by"), [("capi", "stack_id"), long("capi", "uuid"), ("helm", "name"), long("helm", "stack_id")]
)
def test_all_of_it_goes_with_the_credential_last(project, build, management, driver, named_by):
    _, theirs = lose(build, management, "helm" if driver == "capi" else "capi", live=False)
    others = project.snapshot()
    made, objects = lose(build, management, driver)
    workloads.csi_volume(build, made.stack_id if driver == "helm" else made.magnum_cluster)
    logins = [each for each in objects if each["metadata"]["name"].endswith(("-cloud-config", "-cloud-credentials"))]
    delete_network, could_log_in = management.controller.cleanup["OpenStackCluster"], []

    def as_capo(thing):
        could_log_in.append(management.exists(*logins))
        return delete_network(thing)

    management.controller.cleanup["OpenStackCluster"] = as_capo
    given = options(management, made, named_by) | {"delete_volumes": True}

    preview, report = tear_down(given, check=True), tear_down(given)

    assert report.complete and [each[:5] for each in preview.entries] == [each[:5] for each in report.entries]
    assert project.snapshot() == others and all(map(management.untouched, theirs))
    assert not any(map(management.exists, objects)) and all(could_log_in)
    assert project.writes()[-1].path.endswith(made.credential) and "never-shown" not in str(report.as_dict())


@pytest.mark.parametrize(("driver", "named_by"), [long("capi", "stack_id"), ("capi", "uuid"), long("helm", "uuid")])
def test_the_secrets_link_what_is_left_once_the_cluster_has_gone(project, build, management, driver, named_by):
    made, objects = lose(build, management, driver, live=False)

    assert tear_down(options(management, made, named_by)).complete

    assert project.snapshot().names() == [] and not any(map(management.exists, objects))


def test_the_objects_of_a_cluster_that_magnum_still_has_are_left_to_magnum(build, management):
    made = magnum.magnum(build, "prod", **SMALL)
    stack_id = magnum.read(build, made.magnum_cluster)["stack_id"]
    where = driver_objects.namespace(management, "capi", build.project.id)
    objects = driver_objects.objects(management, "capi", where, made.magnum_cluster, stack_id)

    for name in ("prod", made.magnum_cluster, stack_id):
        report = tear_down(management.options, check=True, openstack_cloud="lab", cluster_name=name)
        assert {outcome(report, each) for each in objects} == {None}


def test_a_run_that_cannot_see_magnum_does_not_take_its_resource_sets_for_add_ons(build, management):
    made, objects = lose(build, management, "capi")

    report = remove_addons(
        management.options, check=True, cluster_name=made.stack_id, cluster_namespace="magnum-system"
    )

    assert report.complete and {outcome(report, each) for each in objects} == {None}
