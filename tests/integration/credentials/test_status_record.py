"""The record at status_path, and what it does to create and delete."""

from __future__ import annotations

import json
import re
import shlex
from dataclasses import replace
from datetime import timedelta

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault, Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials.run import check_credentials
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials.status import (
    record_provisioning_began,
)
from tests.integration.credentials.logins import WRONG, check, context, delete, entry
from tests.support.clocks import StoppedClock
from tests.support.doc_examples import block, production

OWNER = "cluster-owner=prod"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state" / "prod.json"


@pytest.fixture
def bad(project):
    return entry(project, password=WRONG)


def open_create(cloud, path, **options):
    return check(cloud, **{"cluster_name": "prod", "status_path": path, "for_create": True, **options})


def began(path):
    return json.loads(path.read_text())["provisioning_began"]


def test_the_transition_time_moves_only_when_the_status_does(project, bad, path):
    start = context().request.now.replace(microsecond=0)
    moved = []
    for hour, cloud in enumerate([bad, entry(project, project_name="nowhere"), "lab", "lab", bad]):
        run = context(cloud, status_path=path)
        now = start + timedelta(hours=hour)
        condition = check_credentials(replace(run, request=replace(run.request, clock=StoppedClock(now)))).condition
        assert condition.probed == now
        moved.append((condition.transitioned - start) / timedelta(hours=1))

    assert moved == [0, 0, 2, 2, 4]


def test_once_provisioning_began_no_later_check_takes_it_back(bad, path):
    open_create("lab", path)
    record_provisioning_began(context(cluster_name="prod", status_path=path))

    open_create(bad, path)
    check(bad, status_path=path)

    assert began(path) is True
    with pytest.raises(AccessFault, match="says that provisioning began"):
        delete(bad, status_path=path)


def test_check_mode_writes_neither_file(project, path):
    assert open_create("lab", path, check=True, metrics_path=path.with_suffix(".prom")).passed
    record_provisioning_began(context(check=True, cluster_name="prod", status_path=path))

    assert not path.parent.exists()


@pytest.mark.parametrize(
    ("difference", "words"),
    [
        ("no record", "no such file"),
        ("only checked", "no create has written to it"),
        ("other cluster", "record of cluster 'prod-2'"),
        ("other namespace", "record of cluster 'team-b/prod'"),
        ("other project", "not about this endpoint and project"),
        ("other endpoint", "not about this endpoint and project"),
        ("cut short", "not valid JSON"),
    ],
)
def test_without_a_fitting_record_a_bad_login_fails_the_delete(project, proxy, bad, path, difference, words):
    records = {
        "only checked": lambda: open_create(bad, path, for_create=False),
        "other cluster": lambda: open_create(bad, path, cluster_name="prod-2"),
        "other namespace": lambda: open_create(bad, path, cluster_namespace="team-b"),
        "other project": lambda: open_create(entry(project, project_name="nowhere"), path),
        "other endpoint": lambda: open_create(entry(proxy, password=WRONG), path),
        "cut short": lambda: (open_create(bad, path), path.write_text(path.read_text()[:-9])),
    }
    records.get(difference, lambda: None)()

    with pytest.raises(AccessFault, match=f"rejected the login.*{words}"):
        delete(bad, status_path=path)


def test_when_the_login_works_the_delete_looks_anyway_and_corrects_the_record(project, build, bad, path):
    open_create(bad, path)
    build.security_group("nodes", tags=[OWNER])

    assert delete(status_path=path).summary["deleted"] == 1

    assert project.snapshot("security_group") == {} and began(path) is True


def test_a_damaged_record_stops_a_create_but_no_delete_that_can_look(project, path):
    path.parent.mkdir()
    path.write_text('{"format": 1, "provisioning_began": tr')

    with pytest.raises(Refusal, match=r"status_path.*not valid JSON"):
        open_create("lab", path)

    assert path.read_text().endswith("tr") and delete(status_path=path).complete


def test_a_create_does_not_take_over_another_clusters_record(project, path):
    open_create("lab", path, cluster_name="prod-2")

    with pytest.raises(Refusal, match="record of cluster 'prod-2'"):
        open_create("lab", path)


def test_a_provider_whose_login_works_is_looked_at_though_another_fails(bad, vcenter, path):
    open_create(bad, path, **vcenter.options)
    assert delete(bad, status_path=path, **vcenter.options).providers == ("vsphere",)

    vcenter.attach(vcenter.tag(OWNER), vcenter.vm("node", on=False))

    with pytest.raises(AccessFault, match="resources in vsphere"):
        delete(bad, status_path=path, **vcenter.options)
    assert set(vcenter.vms()) == {"node"}


@pytest.mark.fast_tier
def test_a_create_with_a_wrong_secret_can_be_deleted_and_goes_ahead_once_corrected(project, proxy, playbook, path):
    common = {"env": proxy.env, "openstack_cloud": "lab", "cluster_name": "prod", "status_path": path}
    cluster = {"image": "lab-image", "flavor": "small", "external_network": "public", "node_count": 0}
    cluster["master_lb_enabled"] = False
    proxy.cloud_entry["auth"]["password"] = WRONG
    proxy.save()

    refused = playbook("create_cluster.yml", verbosity=4, **common, **cluster)
    assert refused.rc != 0 and "PlatformAuthError" in refused.text and "the password is wrong" in refused.text
    assert [exchange.status for exchange in proxy.exchanges if exchange.method != "GET"] == [401]
    assert began(path) is False and project.snapshot() == {}

    excused = playbook("delete_cluster.yml", verbosity=4, **common)
    assert excused.rc == 0 and excused.changed == 0 and "cloud was not looked at" in excused.text
    assert excused.report["complete"] and excused.report["providers"] == []
    assert WRONG not in refused.output + excused.output + path.read_text() + json.dumps(excused.report)

    proxy.cloud_entry["auth"]["password"] = project.password
    proxy.save()
    at_writes = []
    proxy.on(where=lambda exchange: exchange.writes).before(lambda _: at_writes.append(began(path)))
    created = playbook("create_cluster.yml", verbosity=4, **common, **cluster)
    assert created.rc == 0 and len(project.snapshot("server")) == 1 and project.password not in created.output
    assert at_writes and all(at_writes), "the record must say so before the first write"
    assert json.loads(path.read_text())["condition"]["reason"] == "PlatformAuthSuccess"


@pytest.mark.fast_tier
def test_the_playbook_needs_no_cluster_and_shows_what_it_proved(project, playbook):
    run = playbook(
        "check_credentials.yml", verbosity=4, openstack_auth=project.cloud_entry["auth"], metrics_path="cloud.prom"
    )

    assert run.rc == 0 and run.changed == 0 and project.password not in run.output
    assert "Proved: list servers" in run.text and "Not known without writing" in run.text
    assert "clusterops_credentials_ok{" in (run.log.parent / "cloud.prom").read_text()


@pytest.mark.fast_tier
def test_the_manuals_command_writes_the_metrics_that_its_alerts_read(project, playbook, tmp_path):
    command = shlex.split(block("credentials.md", "metrics_path=").replace("\\\n", " "))
    written = tmp_path / "production.prom"

    run = playbook(command[1], args=[*command[2:], "-e", f"metrics_path={written}"], env=production(project, playbook))

    alerting = set(re.findall(r"clusterops_\w+", block("credentials.md", "alert:")))
    assert run.rc == 0 and len(alerting) == 3
    assert alerting <= set(re.findall(r"^clusterops_\w+", written.read_text(), re.MULTILINE))
