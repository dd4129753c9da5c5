"""Each credential fault, on the real Keystone or a local listener."""

from __future__ import annotations

import json
from datetime import datetime, timedelta, timezone

import pytest
import trustme

from tests.integration.credentials import logins as given
from tests.integration.credentials.logins import WRONG, check, delete, entry, logins


def fault(cloud, **options):
    verdict = check(cloud, **options)
    assert not verdict.passed and verdict.condition.reason == "PlatformAuthError"
    (result,) = verdict.results
    assert result.message in verdict.condition.message
    assert verdict.condition.status == ("Unknown" if result.fault.value == "unreachable" else "True")
    return result.fault.value, result.message


def test_a_good_login_says_what_it_proved_and_what_only_a_write_could(proxy):
    result = check().as_dict()

    assert (
        result["condition"].items()
        >= {"type": "AuthenticationFailure", "status": "False", "reason": "PlatformAuthSuccess"}.items()
    )
    rights = result["providers"]["openstack"]
    assert {"list servers", "list networks", "list load balancers"} <= set(rights["proved"])
    assert "delete floating IPs" in rights["unknown"] and rights["missing"] == []
    assert {"nova", "neutron", "octavia"} <= {exchange.service for exchange in proxy.exchanges}
    assert proxy.writes() == []


def test_a_teardown_whose_login_works_logs_in_once(proxy):
    assert delete().complete
    assert len(logins(proxy)) == 1


def test_an_openrc_in_the_environment_is_checked_like_a_clouds_yaml(project, monkeypatch):
    monkeypatch.delenv("OS_CLIENT_CONFIG_FILE")
    for name, value in project.cloud_entry["auth"].items():
        monkeypatch.setenv(f"OS_{name.upper()}", value)
    assert check(None).passed

    monkeypatch.setenv("OS_PROJECT_NAME", "nowhere")
    assert fault(None)[0] == "unknown_project"


def test_a_wrong_password_is_sent_once(proxy):
    found, message = fault(entry(proxy, password=WRONG))

    assert found == "wrong_secret" and "the password is wrong" in message and "project" not in message
    assert [login.status for login in logins(proxy)] == [401]


@pytest.mark.parametrize("which", ["no such project", "no role in it"])
def test_an_unknown_project_is_not_taken_for_a_wrong_password(project, new_project, which):
    name = "no-such-project" if which == "no such project" else new_project().name

    found, message = fault(entry(project, project_name=name))

    assert found == "unknown_project" and f"password is right, but project '{name}'" in message
    assert f"This user can reach: {project.name}." in message


def test_a_wrong_password_for_an_unknown_project_is_still_sent_once(proxy):
    assert fault(entry(proxy, password=WRONG, project_name="no-such-project"))[0] == "wrong_secret"
    assert len(logins(proxy)) == 1


def test_a_password_with_a_stray_line_end_gets_a_hint(project):
    assert "white space" in fault(entry(project, password=project.password + "\r"))[1]


def test_a_disabled_account_is_named_as_a_possible_cause(project):
    project.cloud.admin.call("keystone", "PATCH", f"/v3/users/{project.user_id}", {"user": {"enabled": False}})

    assert "disabled account looks the same" in fault("lab")[1]


def test_an_expired_password_is_not_taken_for_a_wrong_one(project, proxy):
    # Keystone's reply for an expired password. Passwords never expire in the lab.
    words = f"The password is expired and needs to be changed for user: {project.user_id}."
    proxy.on("keystone", "POST", "/auth/tokens").answer(401, {"error": {"code": 401, "message": words}})

    found, message = fault("lab")

    assert found == "expired_or_revoked" and "password has expired" in message


def test_an_application_credential_that_names_a_project_is_told_not_to(project):
    cloud = given.application_credential(project)
    cloud["auth"]["project_id"] = project.id

    found, message = fault(cloud)

    assert found == "misconfigured" and "Remove the project" in message


@pytest.mark.parametrize(
    ("days", "options", "warns"), [(3, {}, True), (30, {}, False), (30, {"expiry_warning_days": 45}, True)]
)
def test_a_credential_that_expires_soon_passes_with_a_warning(project, days, options, warns):
    verdict = check(given.application_credential(project, timedelta(days=days, hours=1)), **options)

    assert verdict.passed
    assert ["expires soon" in warning for warning in verdict.warnings] == [True] * warns


def test_a_password_that_expires_soon_passes_with_a_warning(proxy):
    soon = datetime.now(timezone.utc) + timedelta(days=2)
    # The lab's passwords never expire.
    expiry = {"password_expires_at": f"{soon:%Y-%m-%dT%H:%M:%S}.000000"}
    proxy.on("keystone", "POST", "/auth/tokens").edit_json(lambda login: login["token"]["user"].update(expiry))

    verdict = check()

    assert verdict.passed and f"The password expires soon, at {soon:%Y-%m-%d}" in verdict.warnings[0]


def test_access_rules_show_what_a_credential_may_not_do(project):
    rules = [{"service": "compute", "method": "GET", "path": "/v2.1/**"}]

    (result,) = check(given.application_credential(project, access_rules=rules)).results

    assert result.fault.value == "missing_right" and result.rights.proved == ("list servers",)
    assert {"list networks", "delete servers (no access rule allows it)"} <= set(result.rights.missing)


@pytest.mark.parametrize(("status", "expected"), [(403, "missing_right"), (503, "unreachable")])
def test_a_service_that_refuses_or_is_down_fails_the_check_unless_it_is_skipped(proxy, status, expected):
    proxy.on("octavia").answer(status)

    found, message = fault("lab", teardown_timeout=8)

    assert found == expected and "load balancers" in message
    assert check(skip_kinds="load_balancer").passed


def test_a_keystone_that_stumbles_once_passes(proxy):
    stumble = proxy.on("keystone", "POST", "/auth/tokens", times=1).html(502)

    assert check().passed and stumble.hits == 1


@pytest.mark.parametrize(
    ("certificate", "words"),
    [
        ({"name": "elsewhere.example"}, "it is for another host"),
        (
            {
                "not_before": datetime(2001, 1, 1, tzinfo=timezone.utc),
                "not_after": datetime(2002, 1, 1, tzinfo=timezone.utc),
            },
            "it has expired",
        ),
    ],
)
def test_a_flaw_in_a_certificate_from_a_trusted_authority_is_named(project, tmp_path, certificate, words):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with given.tls_listener(authority, **certificate) as (url, received):
        found, message = fault(entry(project, auth_url=url), openstack_ca_cert=str(tmp_path / "ca.pem"))

    assert found == "untrusted_certificate" and words in message and received == []


def test_one_providers_fault_does_not_hide_anothers_result(project, vcenter):
    verdict = check(entry(project, password=WRONG), **vcenter.options)

    assert {result.provider: result.fault is None for result in verdict.results} == {
        "openstack": False,
        "vsphere": True,
    }
    assert not verdict.passed


def test_each_fault_has_its_own_message_and_no_output_holds_a_secret(project, playbook, tmp_path):
    """Runs with -vvvv. Two of the secrets are in variables, the others in clouds.yaml."""
    with given.closed_port() as nowhere, given.tls_listener() as (untrusted, received):
        cases = {
            "wrong": (entry(project, password=WRONG), "wrong_secret", "the password is wrong"),
            "expired": (given.expired_credential(project), "expired_or_revoked", "credential has expired"),
            "revoked": (given.revoked_credential(project), "expired_or_revoked", "credential has been revoked"),
            "project": (entry(project, project_name="nowhere"), "unknown_project", "project 'nowhere' is unknown"),
            "certificate": (entry(project, auth_url=untrusted), "untrusted_certificate", "no known CA signed it"),
            "endpoint": (entry(project, auth_url=nowhere), "unreachable", "the connection was refused"),
            "reader": (project.new_user(["reader"]).cloud_entry, "missing_right", "its only role is reader"),
        }
        clouds = {name: cloud for name, (cloud, _, _) in cases.items()}
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": clouds}))
        options = {name: {"openstack_cloud": name} for name in cases}
        options["wrong"] = {"openstack_auth": "{{ inline.wrong.auth }}"}
        options["revoked"] = {"openstack_cloud": "{{ inline.revoked }}"}
        options["endpoint"]["teardown_timeout"] = 3
        tasks = [
            {
                "clusterops.teardown.creds_check": {
                    **options[name],
                    "status_path": tmp_path / f"{name}.json",
                    "metrics_path": tmp_path / f"{name}.prom",
                },
                "register": "result",
                "failed_when": "result is not failed or 'PlatformAuthError' not in result.msg",
            }
            for name in cases
        ]
        run = playbook.tasks(tasks, env={"OS_CLIENT_CONFIG_FILE": tmp_path / "clouds.yaml"}, verbosity=4, inline=clouds)

    assert run.rc == 0 and run.changed == 0
    written = run.output
    for name, (_, expected, words) in cases.items():
        record, metrics = (tmp_path / f"{name}.json").read_text(), (tmp_path / f"{name}.prom").read_text()
        condition = json.loads(record)["condition"]
        assert [other for other, case in cases.items() if case[2] in condition["message"]] == [name]
        assert condition["status"] == ("Unknown" if name == "endpoint" else "True")
        assert words in run.text and f'fault="{expected}"}} 1' in metrics
        written += record + metrics
    for cloud in clouds.values():
        assert (cloud["auth"].get("password") or cloud["auth"]["application_credential_secret"]) not in written
    assert received == [] and project.writes() == []
    assert [left["kind"] for left in project.snapshot().values()] == ["application_credential"], "the expired one"
