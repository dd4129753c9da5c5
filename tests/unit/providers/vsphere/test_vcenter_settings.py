"""The vCenter options that come from the environment, as AWX's credential sets them."""

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.parameters import set_fallbacks

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.vsphere.client.settings import (
    VSphereSettings,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.vsphere.spec import SPEC

LOGIN = {"vcenter_hostname": "127.0.0.1", "vcenter_username": "me", "vcenter_password": "s3cret"}


def test_ansible_masks_a_password_from_the_environment(monkeypatch):
    monkeypatch.setenv("VMWARE_PASSWORD", "s3cret")

    assert set_fallbacks(SPEC.options, {}) == {"s3cret"}


def test_the_password_is_unset_when_the_environment_has_none(monkeypatch):
    monkeypatch.delenv("VMWARE_PASSWORD", raising=False)

    result = ArgumentSpecValidator(SPEC.options).validate({})

    assert (result.error_messages, result.validated_parameters["vcenter_password"]) == ([], None)


@pytest.mark.parametrize(
    ("typed", "verified"), [("", True), ("True", True), ("y", True), ("False", False), ("N", False)]
)
def test_validate_certs_takes_ansibles_spellings_of_a_boolean(monkeypatch, typed, verified):
    monkeypatch.setenv("VMWARE_VALIDATE_CERTS", typed)

    assert VSphereSettings.parse(LOGIN).endpoint.verified is verified


def test_a_misspelt_validate_certs_is_refused(monkeypatch):
    monkeypatch.setenv("VMWARE_VALIDATE_CERTS", "flase")

    with pytest.raises(AccessFault, match="VMWARE_VALIDATE_CERTS is 'flase'"):
        VSphereSettings.parse(LOGIN)
