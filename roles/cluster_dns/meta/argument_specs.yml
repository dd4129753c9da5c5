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
  # `make docs` generates the rest of this file from the modules' documentation.
  module_options:
    short_description: More variables of the entry point main (documentation only)
    description:
      - The role passes these variables to M(clusterops.teardown.dns_cluster_records).
      - They are listed apart from C(main) so that only the modules validate them. Do not run this entry point.
    options:
      change_reference:
        description: Free text for the report's audit record, such as the number of a change request.
        type: str
      claim_ids:
        description:
          - Resources that you know to be the cluster's. Each must be C(unproven), or block the cluster and have
            no other cluster's mark. A retain mark still wins.
        type: list
        elements: str
      cluster_aliases:
        description: Other names of the cluster, such as the cloud controller's cluster name or external-dns's owner
          id.
        type: list
        elements: str
      cluster_domain:
        description:
          - The cluster's DNS domain. By default, a cluster name that has a dot.
          - By setting it, you confirm that the conventional names under it, such as C(api), are the cluster's.
        type: str
      cluster_id:
        description: Picks one of several clusters of that name, by its OpenShift infra id, Magnum uuid or Gardener
          id.
        type: str
      cluster_key:
        description: Picks one of several clusters of that name, by the C(key) that a listing of clusters gives
          it.
        type: str
      cluster_maker:
        description: Picks one of several clusters of that name, by what made it.
        type: str
        choices:
          - clusterops
          - capo
          - capi
          - magnum
          - openshift
          - kops
          - kubespray
          - gardener
          - tagged
      cluster_metadata:
        description: OpenShift's C(metadata.json), or its directory. Only the cluster's name and infra id are read
          from it.
        type: path
      cluster_name:
        description: The cluster's whole name. A name that fits two clusters is refused.
        type: str
      cluster_namespace:
        description: Picks one of several clusters of that name, by its Cluster API namespace or Gardener project.
        type: str
      cluster_providers:
        description:
          - The providers to use, out of V(openstack), V(clouddns), V(vsphere) and V(kubernetes).
          - By default, each provider for which another option is set. If there is none, each provider whose usual
            environment variables are set.
        type: list
        elements: str
      dns_access_token:
        description:
          - An OAuth 2 access token. It cannot be renewed, so it must outlast the run.
          - If no credentials are given, E(GCP_ACCESS_TOKEN).
        type: str
      dns_auth_kind:
        description:
          - The kind of credentials. By default, the kind that is given, or E(GCP_AUTH_KIND).
          - V(application) asks for Google's default credentials, which may contact the metadata server. They are
            never used otherwise.
        type: str
        choices:
          - serviceaccount
          - accesstoken
          - application
      dns_ca_cert:
        description: A file of certificate authorities to trust for Google, such as a proxy's.
        type: path
      dns_endpoint:
        description: A private endpoint of the Cloud DNS API, in place of V(https://dns.googleapis.com).
        type: str
      dns_names:
        description: Further whole names of the cluster, such as a custom public name of its API.
        type: list
        elements: str
      dns_project:
        description:
          - The id of the Google project that holds the Cloud DNS zones.
          - By default E(GCP_PROJECT), E(GCE_PROJECT), or the project of the service account's key.
        type: str
      dns_service_account_contents:
        description:
          - A service account's key, as JSON text or as a dictionary.
          - If no credentials are given, E(GCP_SERVICE_ACCOUNT_CONTENTS).
        type: json
      dns_service_account_file:
        description:
          - The path of a service account's JSON key.
          - If no credentials are given, E(GCP_SERVICE_ACCOUNT_FILE), E(GCE_CREDENTIALS_FILE_PATH) or E(GOOGLE_APPLICATION_CREDENTIALS).
        type: path
      dns_ttl:
        description: Seconds for which resolvers may keep the records.
        type: int
        default: 60
      dns_txt_prefix:
        description: The C(--txt-prefix) of the cluster's external-dns. It may hold C(%{record_type}).
        type: str
      dns_txt_suffix:
        description: The C(--txt-suffix) of the cluster's external-dns. It may hold C(%{record_type}).
        type: str
      dns_txt_wildcard_replacement:
        description: The C(--txt-wildcard-replacement) of the cluster's external-dns.
        type: str
      dns_validate_certs:
        description: Whether to verify Google's certificates.
        type: bool
        default: true
      dns_zone:
        description: The one zone to use, by its DNS name, its Cloud DNS name or its Designate id. By default, all.
        type: str
      openstack_api_timeout:
        description:
          - Seconds to wait for one answer. It wins over C(api_timeout) in clouds.yaml.
          - With neither, the wait starts at 60 seconds and doubles after each timeout.
        type: int
      openstack_auth:
        description: Keystone's auth settings, such as C(auth_url) and C(password). Only the secrets are masked.
        type: dict
      openstack_auth_type:
        description: The keystoneauth plugin, such as V(v3applicationcredential).
        type: str
      openstack_ca_cert:
        description: A CA bundle with which to verify the cloud's certificates.
        type: path
      openstack_client_cert:
        description: A client certificate.
        type: path
      openstack_client_key:
        description: The client certificate's key.
        type: path
      openstack_cloud:
        description:
          - The entry of C(clouds.yaml) to use, or a whole entry as a dictionary.
          - By default E(OS_CLOUD), the other C(OS_*) variables, or the file's only cloud.
        type: raw
      openstack_config_file:
        description: The C(clouds.yaml) to read, in place of E(OS_CLIENT_CONFIG_FILE) and the usual places.
        type: path
      openstack_interface:
        description: Which of the catalog's endpoints to use.
        type: str
        choices:
          - public
          - internal
          - admin
      openstack_project:
        description: Another project to act on, by name or id. It needs the admin role, or a role in that project.
        type: str
      openstack_region_name:
        description: The one region to act on. A cloud with several needs it, here or in C(clouds.yaml).
        type: str
      openstack_validate_certs:
        description: Whether to verify certificates. They are, unless this or C(clouds.yaml) says otherwise.
        type: bool
      owner_tag_keys:
        description:
          - Keys whose value is a cluster's name, as in a listing of clusters. With V(cluster), what is marked C(cluster=prod)
            is the cluster C(prod).
        type: list
        elements: str
      owner_tags:
        description:
          - For a cluster of any other installer, such as Terraform, the marks that mean "this cluster's", each
            as C(key=value). A mark is a tag or metadata on OpenStack, and a tag with its category or a custom attribute
            on vSphere. It matches whole, and in the same letter case.
          - Any one of them is enough if each names the cluster, as C(cluster=shop) and C(stack=shop-network) do.
            With a mark such as C(team=a) among them, the run is refused if a resource has only some of the marks.
          - A mark that is also on another cluster's resources is refused, and so is an empty value.
        type: list
        elements: str
      report_path:
        description:
          - Where to write the report, also in check mode. A file is HTML if its name ends in C(.html), CSV with
            one row for each resource if it ends in C(.csv), and otherwise JSON.
          - Give several, as in V(prod.json,prod.html), to get each form.
        type: list
        elements: path
      retain_ids:
        description: Ids, addresses or record names to retain. An entry that matches nothing is refused.
        type: list
        elements: str
      retain_tags:
        description: Further marks that mean retain, each C(key) or C(key=value), in any letter case.
        type: list
        elements: str
      skip_kinds:
        description: Kinds not to examine. The report names them.
        type: list
        elements: str
      teardown_concurrency:
        description: How many steps run at once for each provider. On OpenStack it also limits simultaneous reads.
        type: int
        default: 16
      teardown_timeout:
        description: The time limit of the whole run, in seconds.
        type: int
        default: 1800
