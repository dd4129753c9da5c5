# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  magnum_template:
    description: On Magnum, the cluster template, by name or uuid. Changing it starts an upgrade.
    type: str
  magnum_labels:
    description: On Magnum, the driver's settings, laid over the template's. They cannot be changed later.
    type: dict
  kubeconfig_path:
    description: On Magnum, where to write an administrator's kubeconfig, with mode 0600.
    type: path
"""
