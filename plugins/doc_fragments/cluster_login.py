# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  openstack_credentials_from_cluster:
    description:
      - Log in to OpenStack with the Secret that the OpenStackCluster's C(identityRef) names. Only the login, the region
        and an inline CA are taken from it.
      - Also read the workload cluster's keep marks through the Secret C(<name>-kubeconfig). If that fails, volumes and
        Services' addresses stay.
      - It needs C(cluster_namespace) and a management cluster, and cannot be combined with another OpenStack login.
    type: bool
    default: false
"""
