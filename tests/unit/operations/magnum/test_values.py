import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.magnum.drivers import Driver, driver_of
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.magnum.changes import given, masked


@pytest.mark.parametrize(
    ("stack_id", "driver"),
    [
        ("49dc23f5-ffc9-40c3-9d34-abcdefabcdef", Driver.HEAT),  # its end also fits the Helm pattern
        ("kube-x7k2p", Driver.CLUSTER_API),
        ("kube-m3tbq2xk7hdl", Driver.HELM),
        ("my-prod-m3tbq2xk7hdl", Driver.HELM),
        (None, Driver.UNKNOWN),
    ],
)
def test_the_stack_id_tells_the_driver(stack_id, driver):
    assert driver_of({"stack_id": stack_id}) is driver


def test_false_and_zero_are_sent_and_labels_become_text():
    options = {"a": False, "b": 0, "c": None, "d": " small\r\n", "labels": {"on": True, "n": 1, "empty": None}}

    assert given(**options) == {
        "a": False,
        "b": 0,
        "d": "small",
        "labels": {"on": "true", "n": "1", "empty": ""},
    }
    with pytest.raises(Refusal, match="only text"):
        given(labels={"zones": ["a", "b"]})


def test_passwords_are_masked_at_any_depth_and_nothing_else_is():
    record = {"keypair": "ops", "nodegroups": [{"labels": {"grafana_admin_passwd": "x", "url": "http://u:p@ss@h:1/"}}]}

    assert masked(record) == {
        "keypair": "ops",
        "nodegroups": [{"labels": {"grafana_admin_passwd": "********", "url": "http://u:********@h:1/"}}],
    }
