from __future__ import annotations

import base64
import json
from pathlib import Path

import pytest
import trustme
import yaml

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault, WriteRefused
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.connections import connected
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.client import api_types
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.provider import Kubernetes
from tests.integration.kubernetes.runs import context, tear_down
from tests.lab.clusters.capo import capo
from tests.lab.kubernetes.capo import Capo
from tests.support.processes import free_port


def rights(options):
    with connected([Kubernetes(context(options, check=True))]) as (provider,):
        return provider.rights()


def by_token(server, **changes):
    options = {"host": server.url, "api_key": server.tokens["operator"], "ca_cert": str(server.ca_file)} | changes
    return {f"management_{name}": value for name, value in options.items()}


def test_awxs_variables_are_enough(management, monkeypatch):
    server = management.api
    variables = {"HOST": server.url, "API_KEY": server.tokens["operator"], "SSL_CA_CERT": str(server.ca_file)}
    for name, value in {**variables, "VERIFY_SSL": "True"}.items():
        monkeypatch.setenv(f"K8S_AUTH_{name}", value)

    found = rights({})

    assert "delete clusters.cluster.x-k8s.io in the management cluster" in found.proved
    assert found.missing == found.warnings == ()


def test_each_missing_verb_is_named(management, workload):
    management.grant(None, ["get", "list", "patch", "create"], ["*"])
    options = {"management_kubeconfig": management.api.kubeconfig("limited"), "cluster_namespace": "team"}

    found = rights(management.options | options | {"workload_kubeconfig": workload.kubeconfig("limited")})

    assert {words.split()[0] for words in found.missing if "workload" not in words} == {"delete"}
    assert "delete clusters.cluster.x-k8s.io in namespace team" in found.missing
    assert f"delete helmchartproxies.addons.cluster.x-k8s.io in namespace {management.namespace}" in found.missing
    assert "list persistentvolumes in the workload cluster" in found.missing


def test_each_fault_has_its_name_and_shows_no_token(management_server, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    (tmp_path / "damaged.pem").write_text("not a certificate")
    cases = [
        ("wrong_secret", by_token(management_server, api_key="not-the-token")),
        ("untrusted_certificate", by_token(management_server, ca_cert=str(tmp_path / "other.pem"))),
        ("misconfigured", by_token(management_server, ca_cert=str(tmp_path / "damaged.pem"))),
        ("unknown_project", by_token(management_server, namespace="typo")),
        ("unreachable", by_token(management_server, host=f"https://127.0.0.1:{free_port()}") | {"teardown_timeout": 1}),
    ]
    for fault, options in cases:
        with pytest.raises(AccessFault) as raised:
            rights(options)

        assert raised.value.fault.value == fault
        assert options["management_api_key"] not in str(raised.value)


def test_verification_can_be_switched_off(management_server):
    assert rights(by_token(management_server, ca_cert="", validate_certs=False)).proved


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_kubeconfig_saved_on_windows_works_with_the_chosen_context(management_server, tmp_path, encoding):
    config = json.loads(Path(management_server.kubeconfig()).read_text())
    authority = base64.b64encode(management_server.ca_file.read_bytes()).decode()
    config["clusters"][0]["cluster"] = {"server": management_server.url, "certificate-authority-data": authority}
    config["current-context"] = "elsewhere"
    (tmp_path / "config").write_bytes(yaml.safe_dump(config).replace("\n", "\r\n").encode(encoding))

    assert rights({"management_kubeconfig": str(tmp_path / "config"), "management_context": " lab "}).proved


def test_check_mode_cannot_write(management):
    with connected([Kubernetes(context(management.options, check=True))]) as (provider,), pytest.raises(WriteRefused):
        provider.management.delete(api_types.CLUSTER, management.namespace, "hub", {})

    assert management.untouched(management.itself)


def test_an_exec_plugin_that_waits_for_a_person_is_given_up(management, tmp_path):
    config = json.loads(Path(management.api.kubeconfig()).read_text())
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "sleep", "args": ["5"]}
    config["users"][0]["user"] = {"exec": plugin}
    (tmp_path / "kubeconfig").write_text(json.dumps(config))

    with pytest.raises(AccessFault, match=r"exec plugin .* did not answer"):
        rights({"management_kubeconfig": str(tmp_path / "kubeconfig"), "teardown_timeout": 1})


@pytest.mark.fast_tier
def test_the_first_releases_rights_delete_a_capo_cluster_once_machines_can_be_listed(management, project, build):
    team, addons = management.new_namespace(), ["helmchartproxies", "helmreleaseproxies", "clusterresourcesets"]
    builders = ["openstackclusters", "openstackmachines", "openstackservers", "vsphereclusters", "vspherevms"]
    for namespace in (team, management.namespace):
        listed = ["clusters", "openstackfloatingippools", "configmaps", *builders, *addons]
        management.grant(namespace, ["list"], listed)
    management.grant(team, ["get", "delete"], ["clusters"])
    management.grant(team, ["get", "patch"], ["openstackclusters"])
    management.grant(team, ["get"], ["configmaps"])
    management.grant(management.namespace, ["get", "patch", "delete"], [*addons, "configmaps"])
    cluster = Capo(management, project).record(capo(build, "elm", team), team)
    options = management.options | {"management_kubeconfig": management.api.kubeconfig("limited")}
    options |= {"cluster_namespace": team}

    blind = tear_down(options, openstack_cloud=project.cloud_name)

    assert not blind.complete and project.writes() == [] and management.exists(cluster)
    assert "list machines" in " ".join(rights(options).missing)

    for namespace in (team, management.namespace):
        management.grant(namespace, ["list"], ["machines"])
    found, report = rights(options), tear_down(options, openstack_cloud=project.cloud_name)

    assert report.complete and not management.exists(cluster) and project.snapshot().names() == []
    assert found.missing == ()
    for right in ("delete secrets", "list extensionconfigs", "patch openstackmachines", "create configmaps"):
        assert f"is not allowed to {right}" in " ".join(found.warnings)
