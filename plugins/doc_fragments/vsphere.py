# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  vcenter_hostname:
    description:
      - The vCenter's name or address. Setting it enables the vSphere provider.
      - Defaults to E(VMWARE_HOST), which AWX's VMware vCenter credential sets.
    type: str
  vcenter_port:
    description: The vCenter's HTTPS port. Defaults to E(VMWARE_PORT), or else 443.
    type: int
  vcenter_username:
    description: The user to log in as. Defaults to E(VMWARE_USER).
    type: str
  vcenter_password:
    description: That user's password. Defaults to E(VMWARE_PASSWORD).
    type: str
  vcenter_validate_certs:
    description:
      - Whether to verify the vCenter's certificate.
      - Defaults to E(VMWARE_VALIDATE_CERTS), or else V(true). AWX sets that variable to V(False) unless told otherwise.
    type: bool
  vcenter_ca_cert:
    description: The authority to trust instead of the system's, as the path of a PEM or DER file, or as PEM text.
    type: str
  vcenter_proxy_host:
    description: An HTTP proxy through which to reach the vCenter. Defaults to E(VMWARE_PROXY_HOST).
    type: str
  vcenter_proxy_port:
    description: That proxy's port. Defaults to E(VMWARE_PROXY_PORT), or else 80.
    type: int
  vcenter_datacenter:
    description:
      - A datacenter's name or id. VMs, folders and volumes of other datacenters are then never touched.
      - Needed to create a cluster when the vCenter has more than one.
    type: str
  vcenter_folder:
    description:
      - A VM folder, by name, path or id. A new cluster's folder is made in it, and privileges are checked on it.
      - Defaults to the datacenter's top folder of VMs.
      - A teardown is refused if the cluster has a VM or folder outside it.
      - If nothing else finds the cluster, a teardown reports the unmarked VMs in this folder as unproven.
    type: str
requirements:
  - pyvmomi, when the vSphere provider is enabled
"""
