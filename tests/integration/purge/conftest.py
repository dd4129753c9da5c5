from tests.lab.clouddns.fixtures import clouddns_server, google  # noqa: F401
from tests.lab.kubernetes.fixtures import control_plane, management, management_server  # noqa: F401
from tests.lab.vsphere.fixtures import vcenter, vcsim  # noqa: F401
