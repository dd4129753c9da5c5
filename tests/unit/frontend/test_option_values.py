"""How a module treats option values that are blank, or that YAML has read as numbers."""

import json

import pytest
import yaml

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.module import Module
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.approval.approver import Approver
from tests.support.modules import MODULES, module_arguments, module_named


def started(module_name, /, **arguments):
    with module_arguments(**arguments):
        return Module(module_named(module_name).argument_spec())


def refusal(capsys, module_name, /, **arguments):
    with pytest.raises(SystemExit):
        started(module_name, **arguments)
    return json.loads(capsys.readouterr().out)["msg"]


@pytest.mark.parametrize("blank", ["", " \n", None, []], ids=repr)
@pytest.mark.parametrize(
    ("module", "selector"),
    [
        *(("floating_ip_release", name) for name in ("address", "id", "server")),
        *(("cluster_retain", name) for name in ("address", "id", "name", "kind")),
        ("cluster_reap", "cluster_keys"),
        ("dns_cluster_records", "records"),
    ],
)
def test_an_empty_selector_reaches_the_module_as_empty(module, selector, blank):
    assert started(module, **{selector: blank}).params[selector] == []
    assert started(module).params[selector] is None


def test_an_open_survey_question_gets_the_default():
    params = started("cluster_teardown", delete_volumes="", teardown_timeout=" ", cluster_id="").params

    assert (params["delete_volumes"], params["teardown_timeout"], params["cluster_id"]) == (False, 1800, None)


@pytest.mark.parametrize("blank", ["", " ", None], ids=repr)
def test_an_empty_approved_plan_does_not_approve_everything(blank):
    module = started("cluster_teardown", cluster_name="prod", approved_plan=blank)

    with pytest.raises(Refusal, match="approved_plan is empty"):
        Approver(module.context().request)


@pytest.mark.parametrize(
    ("module", "line", "says"),
    [
        ("cluster_teardown", "cluster_name: 1.10", "cluster_name was read as the number 1.1,"),
        ("cluster_teardown", "cluster_name: 010", "cluster_name was read as the number 8,"),
        ("cluster_teardown", "cluster_namespace: no", "cluster_namespace was read as false,"),
        ("cluster_teardown", "openstack_cloud: 1_0", "openstack_cloud was read as the number 10,"),
        ("cluster_teardown", "retain_ids: [a, 0123]", "retain_ids was read as the number 83,"),
        ("cluster_reap", "cluster_keys: 1.10", "cluster_keys was read as the number 1.1,"),
        ("cluster_infrastructure", "flavor: 22_04", "flavor was read as the number 2204,"),
        ("cluster_addon", "version: 1.10", "version was read as the number 1.1,"),
        ("dns_cluster_records", "records: [{host: 010, targets: [a]}]", "host was read as the number 8,"),
    ],
)
def test_a_name_that_arrives_as_a_number_is_refused_with_how_to_quote_it(capsys, module, line, says):
    message = refusal(capsys, module, **yaml.safe_load(line))

    assert says in message and "Put it in quotes" in message


@pytest.mark.parametrize("module", [name for name in MODULES if "cluster_name" in module_named(name).argument_spec()])
def test_every_module_refuses_a_numeric_cluster_name_and_takes_it_quoted(capsys, module):
    required = {
        "magnum_nodegroup": {"name": "workers"},
        "cluster_reconcile": {"cluster_namespace": "default", "cluster_uid": "6f1c"},
    }.get(module, {})

    assert "the number 1.1" in refusal(capsys, module, cluster_name=1.10, **required)
    assert started(module, cluster_name="1.10", **required).params["cluster_name"] == "1.10"
