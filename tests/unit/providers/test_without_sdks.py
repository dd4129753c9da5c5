"""ansible-test imports every file with no SDK installed, and a user installs only the SDKs of their own clouds."""

import subprocess
import sys

from tests.support.environment import ROOT

# A name that is None in sys.modules cannot be imported.
WITHOUT_SDKS = """
import sys
sys.modules.update(dict.fromkeys("pyVmomi pyVim kubernetes google openstack keystoneauth1".split()))
sys.modules.update(dict.fromkeys("requests urllib3 yaml idna cryptography".split()))
"""


def run_without_sdks(code):
    done = subprocess.run([sys.executable, "-c", WITHOUT_SDKS + code], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_file_can_be_imported_without_any_sdk():
    paths = sorted((ROOT / "plugins/module_utils").rglob("*.py"))
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths]

    printed = run_without_sdks("".join(f"import {module}\n" for module in modules) + "print(*sys.modules)")

    assert "plugins.module_utils.providers.vsphere.client.soap" in printed.split()


def test_using_vsphere_without_pyvmomi_says_how_to_install_it():
    printed = run_without_sdks("""
from plugins.module_utils.core.discovery.provider import Context
from plugins.module_utils.core.errors import MissingLibrary
from plugins.module_utils.core.request import Request
from plugins.module_utils.providers.vsphere.spec import SPEC
try:
    SPEC.build(Context.start(Request()))
except MissingLibrary as error:
    print(error)
""")

    assert "pip install pyvmomi" in printed
