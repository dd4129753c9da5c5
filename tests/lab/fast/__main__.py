"""Records the fast tier's states again, from the running lab."""

import tempfile
from pathlib import Path

from tests.lab.fast.recorder import record_all
from tests.lab.openstack.lab import Lab
from tests.lab.openstack.project import Cloud

with tempfile.TemporaryDirectory() as folder:
    record_all(Cloud(Lab(), Path(folder)))
