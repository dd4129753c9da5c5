# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  cluster_domain:
    description:
      - The cluster's DNS domain. By default, a cluster name that has a dot.
      - By setting it, you confirm that the conventional names under it, such as C(api), are the cluster's.
    type: str
  dns_zone:
    description: The one zone to use, by its DNS name, its Cloud DNS name or its Designate id. By default, all.
    type: str
  dns_names:
    description: Further whole names of the cluster, such as a custom public name of its API.
    type: list
    elements: str
  dns_txt_prefix:
    description: The C(--txt-prefix) of the cluster's external-dns. It may hold C(%{record_type}).
    type: str
  dns_txt_suffix:
    description: The C(--txt-suffix) of the cluster's external-dns. It may hold C(%{record_type}).
    type: str
  dns_txt_wildcard_replacement:
    description: The C(--txt-wildcard-replacement) of the cluster's external-dns.
    type: str
"""
