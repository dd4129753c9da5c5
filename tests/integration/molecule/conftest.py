import pytest

from tests.support.ssh_nodes import ssh_nodes


@pytest.fixture
def ssh(project, tmp_path):
    """Stand-ins for the nodes, which admit the keys that the project's keypairs hold."""

    def public_keys():
        return [keypair["public_key"] for keypair in project.snapshot("keypair").values()]

    with ssh_nodes(tmp_path / "ssh", public_keys) as nodes:
        yield nodes
