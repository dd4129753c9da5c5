# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  dns_zone:
    description: One DNS zone to read, instead of all.
    type: str
  dns_txt_prefix:
    description: The value of external-dns's C(--txt-prefix).
    type: str
  dns_txt_suffix:
    description: The value of external-dns's C(--txt-suffix).
    type: str
  dns_txt_wildcard_replacement:
    description: The value of external-dns's C(--txt-wildcard-replacement).
    type: str
  owner_tag_keys:
    description:
      - Keys of tags or metadata whose value is a cluster's name, for clusters of any other installer. With V(cluster),
        what is marked C(cluster=prod) is the cluster C(prod), whose maker is V(tagged).
      - A value that is also on the resources of a known installer names no cluster, and gives a warning.
    type: list
    elements: str
  retain_tags:
    description:
      - Further marks that mean retain, each C(key) or C(key=value), in any letter case.
      - What is retained does not count towards a cluster's age or expiry.
    type: list
    elements: str
  skip_kinds:
    description: Kinds not to examine. Their marks are not seen, C(cluster-protected) among them.
    type: list
    elements: str
"""

    ALL_PROJECTS = r"""
options:
  all_projects:
    description: List every OpenStack project. It needs the admin role, and no other provider can be enabled.
    type: bool
    default: false
  openstack_projects:
    description:
      - List these OpenStack projects, each by its name or id. No other provider can be enabled.
      - An admin can name any project, and a deleted one by its id. A member needs a role in each.
    type: list
    elements: str
"""
