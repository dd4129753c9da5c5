---
argument_specs:
  main:
    short_description: Publish the DNS records of the cluster that the variables describe
    description:
      - The cluster, connection and C(dns_) options of M(clusterops.teardown.dns_cluster_records) are variables
        of this role, and are checked by that module.
      - It does nothing for a cluster that has no domain. The result is registered as C(cluster_dns_result).
    options:
      cluster_dns_state:
        description: Whether the records should exist. With V(absent), the lists below select what is removed.
        type: str
        choices: [present, absent]
        default: present
      cluster_dns_api_addresses:
        description: The targets of C(api) under the domain, and of each of C(dns_names).
        type: raw
      cluster_dns_internal_addresses:
        description: The targets of C(api.internal).
        type: raw
      cluster_dns_bastion_addresses:
        description: The targets of C(bastion).
        type: raw
      cluster_dns_records:
        description: Further records, in the form of the module's option C(records).
        type: raw
