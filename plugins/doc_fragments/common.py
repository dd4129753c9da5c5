# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    ATTRIBUTES = r"""
options: {}
attributes:
  check_mode:
    description: Reports what the run would do, and cannot write to the cloud.
    support: full
  diff_mode:
    description: Shows what changes.
    support: full
"""

    PROVIDERS = r"""
options:
  cluster_providers:
    description:
      - The providers to use, out of V(openstack), V(clouddns), V(vsphere) and V(kubernetes).
      - By default, each provider for which another option is set. If there is none, each provider whose usual
        environment variables are set.
    type: list
    elements: str
"""

    RUN = r"""
options:
  teardown_timeout:
    description: The time limit of the whole run, in seconds.
    type: int
    default: 1800
  teardown_concurrency:
    description: How many steps run at once for each provider. On OpenStack it also limits simultaneous reads.
    type: int
    default: 16
"""

    IDENTITY = r"""
options:
  cluster_name:
    description: The cluster's whole name. A name that fits two clusters is refused.
    type: str
  cluster_namespace:
    description: Picks one of several clusters of that name, by its Cluster API namespace or Gardener project.
    type: str
  cluster_id:
    description: Picks one of several clusters of that name, by its OpenShift infra id, Magnum uuid or Gardener id.
    type: str
  cluster_maker:
    description: Picks one of several clusters of that name, by what made it.
    type: str
    choices: [clusterops, capo, capi, magnum, openshift, kops, kubespray, gardener, tagged]
  cluster_key:
    description: Picks one of several clusters of that name, by the C(key) that a listing of clusters gives it.
    type: str
  cluster_metadata:
    description: OpenShift's C(metadata.json), or its directory. Only the cluster's name and infra id are read from it.
    type: path
  cluster_aliases:
    description: Other names of the cluster, such as the cloud controller's cluster name or external-dns's owner id.
    type: list
    elements: str
  owner_tags:
    description:
      - For a cluster of any other installer, such as Terraform, the marks that mean "this cluster's", each as
        C(key=value). A mark is a tag or metadata on OpenStack, and a tag with its category or a custom attribute on
        vSphere. It matches whole, and in the same letter case.
      - Any one of them is enough if each names the cluster, as C(cluster=shop) and C(stack=shop-network) do.
        With a mark such as C(team=a) among them, the run is refused if a resource has only some of the marks.
      - A mark that is also on another cluster's resources is refused, and so is an empty value.
    type: list
    elements: str
  owner_tag_keys:
    description:
      - Keys whose value is a cluster's name, as in a listing of clusters. With V(cluster), what is marked
        C(cluster=prod) is the cluster C(prod).
    type: list
    elements: str
"""

    DELETING = r"""
options:
  retain_tags:
    description: Further marks that mean retain, each C(key) or C(key=value), in any letter case.
    type: list
    elements: str
  retain_ids:
    description: Ids, addresses or record names to retain. An entry that matches nothing is refused.
    type: list
    elements: str
  claim_ids:
    description:
      - Resources that you know to be the cluster's. Each must be C(unproven), or block the cluster and have no other
        cluster's mark. A retain mark still wins.
    type: list
    elements: str
  skip_kinds:
    description: Kinds not to examine. The report names them.
    type: list
    elements: str
"""

    REPORT = r"""
options:
  report_path:
    description:
      - Where to write the report, also in check mode. A file is HTML if its name ends in C(.html), CSV with one row for
        each resource if it ends in C(.csv), and otherwise JSON.
      - Give several, as in V(prod.json,prod.html), to get each form.
    type: list
    elements: path
  change_reference:
    description: Free text for the report's audit record, such as the number of a change request.
    type: str
"""

    FLOATING_IP = r"""
options:
  floating_ip_mode:
    description:
      - V(auto) deletes an address, but only disassociates it when the delete is forbidden, or when an unread Service or
        Cluster object may ask to keep it.
      - V(disassociate) never sends a delete.
      - V(delete) also deletes the addresses that an earlier run disassociated, and fails when a delete is forbidden.
    type: str
    default: auto
    choices: [auto, disassociate, delete]
"""
