#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_addon
short_description: Make or remove a cluster's add-on in its Cluster API management cluster
version_added: 1.0.0
description:
  - An add-on such as the Cluster Autoscaler runs in the management cluster on behalf of a workload cluster.
    It is a C(HelmChartProxy) or a C(ClusterResourceSet) in the management cluster's own namespace.
  - The workload Cluster cannot own an object in another namespace, so garbage collection never removes it.
  - With O(state=absent) the module removes our add-ons and Nutanix's autoscaler, and waits until they and their
    children are gone. One that also serves another cluster stays.
  - In diff mode, chart values and manifests show as digests, since they may hold secrets.
  - It writes a report to O(report_path) only with O(state=absent).
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
extends_documentation_fragment:
  - clusterops.teardown.common.attributes
  - clusterops.teardown.common.run
  - clusterops.teardown.kubernetes
  - clusterops.teardown.kubernetes.controllers
  - clusterops.teardown.common.report
options:
  cluster_name:
    description: The workload cluster that the add-on works for. It must not be empty.
    type: str
  cluster_namespace:
    description: The namespace of that cluster's Cluster. Needed when the name fits several, or none yet.
    type: str
  cluster_aliases:
    description: Other ids of the cluster, such as the UUID in Nutanix's C(ca-<uuid>) once the Cluster is gone.
    type: list
    elements: str
  state:
    description: Whether the add-on should exist.
    type: str
    choices: [present, absent]
    default: present
  name:
    description:
      - The add-on's name.
      - Left out, it is V(cluster-autoscaler) with O(state=present), and every add-on with O(state=absent).
    type: str
  kind:
    description: The form to make. Left out, it is V(ClusterResourceSet) with O(manifests), else V(HelmChartProxy).
    type: str
    choices: [HelmChartProxy, ClusterResourceSet]
  chart:
    description: The Helm chart. Left out, it is O(name).
    type: str
  repo_url:
    description: The chart's repository. Needed for every chart but V(cluster-autoscaler).
    type: str
  version:
    description: The chart's version or, for the autoscaler as a C(ClusterResourceSet), the tag of its image.
    type: str
  chart_values:
    description: Values for the chart. The autoscaler's are merged over those that tie it to the cluster.
    type: dict
  manifests:
    description: The YAML that a C(ClusterResourceSet) applies. Needed for every add-on but V(cluster-autoscaler).
    type: str
  cluster_selector:
    description: Labels that select the management cluster's own Cluster. Left out, its name label is used.
    type: dict
  retain_tags:
    description: Further labels or annotations that mean retain, each C(key) or C(key=value).
    type: list
    elements: str
  retain_ids:
    description: Objects to leave, by UID or as C(namespace/name).
    type: list
    elements: str
  claim_ids:
    description: Objects reported as C(unproven) that you vouch for, by UID or as C(namespace/name).
    type: list
    elements: str
  skip_kinds:
    description: Kinds not to examine with O(state=absent), such as V(capi_part) if the login cannot list those.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Run the Cluster Autoscaler for team-a/prod
  clusterops.teardown.cluster_addon:
    management_kubeconfig: ~/.kube/management
    management_namespace: capi-self
    cluster_name: prod
    cluster_namespace: team-a
    chart_values:
      extraArgs:
        scale-down-unneeded-time: 5m

- name: Remove all its add-ons
  clusterops.teardown.cluster_addon:
    management_kubeconfig: ~/.kube/management
    cluster_name: prod
    cluster_namespace: team-a
    state: absent
"""

RETURN = r"""
objects:
  description: The add-on's objects, each with C(kind), C(namespace) and C(name).
  returned: when O(state=present)
  type: list
  elements: dict
report:
  description: What happened to each object and why, as M(clusterops.teardown.cluster_teardown) reports it.
  returned: when O(state=absent)
  type: dict
summary:
  description: The report in a few lines.
  returned: when O(state=absent)
  type: list
  elements: str
"""

from ..module_utils.domain.capi import addon, names
from ..module_utils.frontend.module import Module
from ..module_utils.frontend.options import (
    Options,
    connection_options,
    deleting_options,
    identity_options,
    report_options,
    run_options,
)
from ..module_utils.operations.addons import add, as_result, remove
from ..module_utils.operations.result import OperationResult
from ..module_utils.providers.kubernetes.spec import SPEC


def argument_spec() -> Options:
    shared = {**identity_options(), **deleting_options(), **SPEC.teardown_options}
    used = ("cluster_name", "cluster_namespace", "cluster_aliases", "controller_timeout", *report_options())
    return {
        **connection_options(names.PROVIDER),
        **run_options(),
        **{name: dict(shared[name]) for name in (*used, "retain_tags", "retain_ids", "claim_ids", "skip_kinds")},
        "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
        "name": {"type": "str"},
        "kind": {"type": "str", "choices": [addon.CHART_PROXY, addon.RESOURCE_SET]},
        "chart": {"type": "str"},
        "repo_url": {"type": "str"},
        "version": {"type": "str"},
        "chart_values": {"type": "dict"},
        "manifests": {"type": "str"},
        "cluster_selector": {"type": "dict"},
    }


def operate(module: Module) -> OperationResult:
    if module.params["state"] == "absent":
        return OperationResult.of_report(remove(module.context(), module.progress.say))
    return as_result(add(module.context()))


def main() -> None:
    module = Module(argument_spec())
    module.run(lambda: operate(module))


if __name__ == "__main__":
    main()
