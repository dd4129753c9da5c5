# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  openstack_cloud:
    description:
      - The entry of C(clouds.yaml) to use, or a whole entry as a dictionary.
      - By default E(OS_CLOUD), the other C(OS_*) variables, or the file's only cloud.
    type: raw
  openstack_config_file:
    description: The C(clouds.yaml) to read, in place of E(OS_CLIENT_CONFIG_FILE) and the usual places.
    type: path
  openstack_project:
    description: Another project to act on, by name or id. It needs the admin role, or a role in that project.
    type: str
  openstack_auth:
    description: Keystone's auth settings, such as C(auth_url) and C(password). Only the secrets are masked.
    type: dict
  openstack_auth_type:
    description: The keystoneauth plugin, such as V(v3applicationcredential).
    type: str
  openstack_region_name:
    description: The one region to act on. A cloud with several needs it, here or in C(clouds.yaml).
    type: str
  openstack_interface:
    description: Which of the catalog's endpoints to use.
    type: str
    choices: [public, internal, admin]
  openstack_validate_certs:
    description: Whether to verify certificates. They are, unless this or C(clouds.yaml) says otherwise.
    type: bool
  openstack_ca_cert:
    description: A CA bundle with which to verify the cloud's certificates.
    type: path
  openstack_client_cert:
    description: A client certificate.
    type: path
  openstack_client_key:
    description: The client certificate's key.
    type: path
  openstack_api_timeout:
    description:
      - Seconds to wait for one answer. It wins over C(api_timeout) in clouds.yaml.
      - With neither, the wait starts at 60 seconds and doubles after each timeout.
    type: int
requirements:
  - openstacksdk >= 4.0.0, for OpenStack
"""
