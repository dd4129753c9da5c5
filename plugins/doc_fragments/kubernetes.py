# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  management_kubeconfig:
    description:
      - The kubeconfig file of the Cluster API management cluster.
      - Falls back on E(K8S_AUTH_KUBECONFIG). E(KUBECONFIG) and the default kubeconfig are never read.
      - When this option is set, no C(K8S_AUTH_) variable is read.
    type: path
  management_context:
    description:
      - The context to use in O(management_kubeconfig), instead of its current one.
      - Falls back on E(K8S_AUTH_CONTEXT).
    type: str
  management_host:
    description:
      - The URL of the management cluster's API server, instead of a kubeconfig.
      - Falls back on E(K8S_AUTH_HOST). When the two differ, no C(K8S_AUTH_) variable is read.
    type: str
  management_api_key:
    description:
      - A bearer token for the management cluster.
      - Falls back on E(K8S_AUTH_API_KEY).
    type: str
  management_ca_cert:
    description:
      - The certificate authority of the management cluster, as a PEM file.
      - Falls back on E(K8S_AUTH_CA_CERT) or E(K8S_AUTH_SSL_CA_CERT).
    type: path
  management_validate_certs:
    description:
      - Whether to verify the management cluster's certificate.
      - Falls back on E(K8S_AUTH_VALIDATE_CERTS) or E(K8S_AUTH_VERIFY_SSL), then on the kubeconfig, then on V(true).
    type: bool
  management_namespace:
    description:
      - The namespace of the management cluster's own Cluster, where add-ons live. It must exist.
      - A login that cannot list all namespaces needs this and C(cluster_namespace).
    type: str
  workload_kubeconfig:
    description:
      - The kubeconfig file of the cluster itself.
      - It is only read, for C(keep-floatingip) annotations and C(Retain) policies.
      - The run is refused if its Nodes show that it is another cluster's.
    type: path
  workload_context:
    description:
      - The context to use in O(workload_kubeconfig), instead of its current one.
    type: str
requirements:
  - kubernetes >= 31.0.0, when the Kubernetes provider is enabled
"""

    CONTROLLERS = r"""
options:
  controller_timeout:
    description:
      - Seconds that the management cluster's controllers get to delete an object.
      - A Cluster's controllers get this long before the cloud is swept, and as long again after it.
      - At most a quarter of C(teardown_timeout) is used.
    type: int
    default: 300
"""

    TEARDOWN = r"""
options:
  remove_finalizers:
    description:
      - Remove the finalizers of a Cluster, its parts and its add-ons when their controllers do not.
      - This happens only after a new listing shows that nothing of the cluster is left to delete in the cloud.
    type: bool
    default: false
"""
