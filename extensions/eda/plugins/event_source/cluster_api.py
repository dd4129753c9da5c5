# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""An event source for Cluster API's Clusters. Its code is in plugins/plugin_utils/event_source/."""

from __future__ import annotations

import asyncio
import importlib
import sys
from pathlib import Path
from typing import Any

DOCUMENTATION = r"""
short_description: Watch Cluster API's Clusters, and hold those that opt in until they are torn down
description:
  - It puts a finalizer on each Cluster that has the label C(clusterops.io/teardown=true), and serves the
    C(BeforeClusterDelete) hook. It deletes nothing in any cloud.
  - It sends an event whenever such a Cluster needs a run of the playbook C(clusterops.teardown.reconcile_cluster).
  - An event has C(stage), C(cluster) with C(namespace), C(name) and C(uid), and C(cluster_ref) for that playbook.
options:
  management_kubeconfig:
    description:
      - The kubeconfig file of the management cluster. Falls back on E(K8S_AUTH_KUBECONFIG).
      - The modules' other C(management_) connection options and C(K8S_AUTH_) variables work too.
    type: str
  lease_namespace:
    description: The namespace that holds one Lease for each Cluster.
    type: str
    default: clusterops-teardown
  hook_certfile:
    description: The hook's certificate, as a PEM file. Without it, the hook is not served.
    type: str
  hook_keyfile:
    description: The key of that certificate, as a PEM file.
    type: str
  hook_host:
    description: The address that the hook listens on.
    type: str
    default: 127.0.0.1
  hook_port:
    description: The port that the hook listens on.
    type: int
    default: 9443
  max_runs:
    description: The most runs of one stage at a time.
    type: int
    default: 5
  save_interval:
    description: Seconds between two saves of a Cluster that has not changed.
    type: int
    default: 600
  retry_interval:
    description: Seconds before a failed run is repeated. The pause doubles with each failure.
    type: int
    default: 15
  start_timeout:
    description: Seconds before an event that has started no run is sent again. The pause doubles each time.
    type: int
    default: 120
"""

EXAMPLES = r"""
- clusterops.teardown.cluster_api:
    management_kubeconfig: /etc/teardown/kubeconfig
    hook_certfile: /etc/teardown/tls/tls.crt
    hook_keyfile: /etc/teardown/tls/tls.key
"""


async def main(queue: asyncio.Queue[Any], args: dict[str, Any]) -> None:
    # ansible-rulebook runs this file by its path, without Ansible's collection loader.
    collections = next(path for path in Path(__file__).absolute().parents if path.name == "ansible_collections")
    sys.path.insert(0, str(collections.parent))
    source = importlib.import_module("ansible_collections.clusterops.teardown.plugins.plugin_utils.event_source.source")
    await source.run(queue.put, args)
