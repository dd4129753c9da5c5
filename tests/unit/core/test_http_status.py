"""The error class of each HTTP status."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import errors
from ansible_collections.clusterops.teardown.plugins.module_utils.core.http_status import error_for_status

CLASSES = {
    400: errors.CloudError,
    401: errors.CloudError,
    403: errors.Forbidden,
    404: errors.Gone,
    408: errors.Slow,
    409: errors.Conflict,
    412: errors.Outdated,
    429: errors.RateLimited,
    500: errors.Retryable,
    503: errors.Retryable,
    504: errors.Slow,
}


@pytest.mark.parametrize("status", CLASSES)
def test_a_status_gives_its_error_class_with_the_message(status):
    error = error_for_status(status, "it failed")

    assert (type(error), str(error)) == (CLASSES[status], "it failed")


@pytest.mark.parametrize("status", [409, 429, 503])
def test_retry_after_sets_the_pause(status):
    assert error_for_status(status, "busy", "7").retry_after == 7
