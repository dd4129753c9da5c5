"""How a module returns an operation's result or error to Ansible."""

import inspect
import json

import pytest
from ansible.module_utils.basic import AnsibleModule

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import MissingLibrary
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.module import Module
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.result import OperationResult
from tests.support.modules import module_arguments

DIFF = {"before": "a\n", "after": "b\n"}


@pytest.fixture
def returned(capsys):
    def run(operation, **arguments):
        with module_arguments(**arguments), pytest.raises(SystemExit):
            Module({}).run(operation)
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(("asked", "diff"), [(True, DIFF), (False, None)])
def test_the_diff_is_returned_only_under_diff_mode(returned, asked, diff):
    result = returned(lambda: OperationResult(True, {"records": [1]}, DIFF), _ansible_diff=asked)

    assert (result["changed"], result["records"], result.get("diff")) == (True, [1], diff)
    assert "failed" not in result and "report" not in result


def test_a_failed_result_still_returns_its_values_and_report(returned):
    result = returned(lambda: OperationResult(True, {"records": [1]}, failure="Not done.", report={"format": 1}))

    assert (result["failed"], result["msg"], result["changed"]) == (True, "Not done.", True)
    assert (result["records"], result["report"]["format"]) == ([1], 1)


def test_a_missing_library_is_reported_in_ansibles_words_with_the_install_command(returned):
    def operation():
        raise MissingLibrary("pyvmomi", "reach vCenter", "python3")

    message = returned(operation)["msg"]

    assert message.startswith("Failed to import the required Python library (pyvmomi)")
    assert "required to reach vCenter" in message and message.endswith("python3 -m pip install pyvmomi")


def test_ansible_still_calls_the_private_method_that_we_override_before_it_validates():
    source = inspect.getsource(AnsibleModule.__init__)

    assert source.index("self._load_params()") < source.index(".validate(") < source.index("self._log_invocation()")
