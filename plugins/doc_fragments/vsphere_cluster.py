# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  vcenter_resource_pool:
    description:
      - On vSphere, the compute cluster, host or resource pool that runs the nodes, by name, path or id.
      - Needed when the datacenter has more than one. A group's availability zone overrides it.
    type: str
  vcenter_datastore:
    description:
      - On vSphere, the datastore for the nodes' disks. Defaults to the template's.
      - Of several, separated by commas, each node gets the first that the hosts of its zone have.
    type: str
  vcenter_api_address:
    description:
      - On vSphere, where clients reach the Kubernetes API, such as a virtual IP that you provide.
      - Defaults to the first control-plane node's address.
    type: str
  vcenter_wait_for_addresses:
    description: On vSphere, whether to wait until VMware Tools reports each node's address. Defaults to V(true).
    type: bool
"""
