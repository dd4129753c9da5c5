"""cluster_retain and creds_check on a management cluster."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials.run import check_credentials
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.retain.run import set_marks
from tests.integration.kubernetes.runs import context, tear_down


def test_protection_is_an_annotation_that_comes_and_goes(management):
    elm = management.cluster(management.new_namespace(), "elm")
    management.api.patch(elm, {"metadata": {"annotations": {"team": "a"}}})
    options = {**management.options, "mark": "cluster-protected"}

    assert [set_marks(context(options)).as_dict()["changed"] for _ in range(2)] == [True, False]
    assert management.api.reread(elm)["metadata"]["annotations"] == {"team": "a", "cluster-protected": "true"}
    with pytest.raises(Refusal, match="is protected"):
        tear_down(management.options)

    assert set_marks(context({**options, "state": "absent"})).failure == ""
    assert management.api.reread(elm)["metadata"]["annotations"] == {"team": "a"}


def test_the_check_proves_write_rights_without_writing(management):
    verdict = check_credentials(context(management.options))

    assert verdict.passed and any(right.startswith("delete ") for right in verdict.results[0].rights.proved)
    assert management.writes() == []
