"""DNS through the real playbooks, and the molecule scenario."""

from __future__ import annotations

import json

import pytest

from tests.integration.dns.hosts import registry

PROD = "prod.example.test"


def test_delete_cluster_with_dns_alone_cleans_up_after_kops(google, clouddns, playbook):
    zone = clouddns.zone("example.test")
    clouddns.add(zone, f"api.dev.{PROD}", "A", "192.0.2.2")
    theirs = clouddns.records(zone)
    for host in ("api", "api.internal", "bastion", "kops-controller.internal"):
        clouddns.add(zone, f"{host}.{PROD}", "A", "203.0.113.123")
    clouddns.add(zone, f"api.{PROD}", "TXT", registry(f"kops-{PROD}"))
    arguments = ["-e", f"cluster_name={PROD}", "-e", f"dns_project={google.project.name}"]
    awx = {"GCP_AUTH_KIND": "serviceaccount", "GCP_SERVICE_ACCOUNT_FILE": google.key_path}

    run = playbook("delete_cluster.yml", args=arguments, env=awx, dns_endpoint=google.server.url)

    assert (run.rc, run.changed) == (0, 1)
    assert clouddns.records(zone) == theirs
    assert run.report["summary"]["deleted"] == 5
    assert run.entry(f"{zone}/api.internal.{PROD}/A")["name"] == f"api.internal.{PROD}"


def test_a_key_given_as_a_variable_is_never_shown_and_masks_nothing_else(google, clouddns, playbook):
    clouddns.zone("example.test")
    key = google.account.key_file()
    task = {"cluster_name": PROD, "dns_endpoint": google.server.url, "dns_service_account_contents": "{{ key }}"}
    tasks = [{"clusterops.teardown.dns_cluster_records": {**task, "state": "absent"}}]

    run = playbook.tasks(tasks, key=key, verbosity=3)

    assert run.rc == 0
    assert key["private_key"].splitlines()[1] not in run.output
    assert f'"project": "{google.project.name}"' in run.output


@pytest.mark.long
def test_the_molecule_scenario_on_both_back_ends(clouddns, designate, base, molecule):
    hosts = {host: host.zone(base) for host in (clouddns, designate)}
    neighbours = {host: host.published(zone, f"api.oak.{base}", "oak") for host, zone in hosts.items()}
    variables = {**clouddns.variables, **designate.variables, "cluster_domain": f"elm.{base}"}

    run = molecule("dns", env={**designate.proxy.env, "DNS_LAB": json.dumps(variables)})

    assert run.rc == 0
    for host, zone in hosts.items():
        assert host.writes()
        assert host.records(zone).keys() == neighbours[host]


def test_check_credentials_names_googles_missing_permissions(google, clouddns, playbook):
    clouddns.zone("example.test")
    google.project.permissions.remove("dns.changes.create")

    run = playbook("check_credentials.yml", **clouddns.variables)

    assert run.rc != 0
    assert "dns.changes.create" in run.output


@pytest.mark.fast_tier
def test_create_publishes_the_api_address_and_delete_takes_it_back(clouddns, project, playbook):
    zone = clouddns.zone("example.test")
    cluster = {"cluster_name": PROD, "openstack_cloud": project.cloud_name, "env": project.env, **clouddns.variables}
    one_server = {"image": "lab-image", "flavor": "small", "node_count": 0, "master_lb_enabled": False}

    assert playbook("create_cluster.yml", external_network="public", **one_server, **cluster).rc == 0
    (address,) = project.snapshot("floating_ip").values()
    assert clouddns.records(zone)[f"api.{PROD} A"] == {address["floating_ip_address"]}
    assert clouddns.records(zone)[f"api.internal.{PROD} A"] == {address["fixed_ip_address"]}
    at_the_change = []
    clouddns.project.once("changes.get", lambda: at_the_change.extend(project.snapshot("floating_ip")))

    assert playbook("delete_cluster.yml", **cluster).rc == 0
    assert at_the_change == [address["id"]]
    assert clouddns.records(zone) == {}
    assert not project.snapshot("floating_ip")
