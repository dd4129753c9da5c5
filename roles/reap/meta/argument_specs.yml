---
argument_specs:
  main:
    short_description: Reap the clusters that are due, print the summary, and fail if one is stuck
    description:
      - Every option of M(clusterops.teardown.cluster_reap) is a variable of this role, and is checked by that module.
      - The result is registered as C(reap_result).
    options:
      reap_only:
        description: Options of the module that no variable can override, not even an extra variable.
        type: dict
  # `make docs` generates the rest of this file from the modules' documentation.
  module_options:
    short_description: More variables of the entry point main (documentation only)
    description:
      - The role passes these variables to M(clusterops.teardown.cluster_reap).
      - They are listed apart from C(main) so that only the modules validate them. Do not run this entry point.
    options:
      change_reference:
        description: Free text for the report's audit record, such as the number of a change request.
        type: str
      cluster_keys:
        description: Consider only these clusters, each by the C(key) that M(clusterops.teardown.cluster_info) gives.
        type: list
        elements: str
      cluster_providers:
        description:
          - The providers to use, out of V(openstack), V(clouddns), V(vsphere) and V(kubernetes).
          - By default, each provider for which another option is set. If there is none, each provider whose usual
            environment variables are set.
        type: list
        elements: str
      controller_timeout:
        description:
          - Seconds that the management cluster's controllers get to delete an object.
          - A Cluster's controllers get this long before the cloud is swept, and as long again after it.
          - At most a quarter of C(teardown_timeout) is used.
        type: int
        default: 300
      delete_volumes:
        description: Also delete persistent volumes, snapshots, backups and shares. A retain mark wins even then.
        type: bool
        default: false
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
      dns_txt_prefix:
        description: The value of external-dns's C(--txt-prefix).
        type: str
      dns_txt_suffix:
        description: The value of external-dns's C(--txt-suffix).
        type: str
      dns_txt_wildcard_replacement:
        description: The value of external-dns's C(--txt-wildcard-replacement).
        type: str
      dns_validate_certs:
        description: Whether to verify Google's certificates.
        type: bool
        default: true
      dns_zone:
        description: One DNS zone to read, instead of all.
        type: str
      floating_ip_mode:
        description:
          - V(auto) deletes an address, but only disassociates it when the delete is forbidden, or when an unread
            Service or Cluster object may ask to keep it.
          - V(disassociate) never sends a delete.
          - V(delete) also deletes the addresses that an earlier run disassociated, and fails when a delete is forbidden.
        type: str
        choices:
          - auto
          - disassociate
          - delete
        default: auto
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
      management_context:
        description:
          - The context to use in C(management_kubeconfig), instead of its current one.
          - Falls back on E(K8S_AUTH_CONTEXT).
        type: str
      management_host:
        description:
          - The URL of the management cluster's API server, instead of a kubeconfig.
          - Falls back on E(K8S_AUTH_HOST). When the two differ, no C(K8S_AUTH_) variable is read.
        type: str
      management_kubeconfig:
        description:
          - The kubeconfig file of the Cluster API management cluster.
          - Falls back on E(K8S_AUTH_KUBECONFIG). E(KUBECONFIG) and the default kubeconfig are never read.
          - When this option is set, no C(K8S_AUTH_) variable is read.
        type: path
      management_namespace:
        description:
          - The namespace of the management cluster's own Cluster, where add-ons live. It must exist.
          - A login that cannot list all namespaces needs this and C(cluster_namespace).
        type: str
      management_validate_certs:
        description:
          - Whether to verify the management cluster's certificate.
          - Falls back on E(K8S_AUTH_VALIDATE_CERTS) or E(K8S_AUTH_VERIFY_SSL), then on the kubeconfig, then on
            V(true).
        type: bool
      max_clusters:
        description: Refuse to start when more clusters than this are due.
        type: int
        default: 10
      name_pattern:
        description:
          - Shell patterns such as C(ci-*), for the whole name. One with a slash is for C(namespace/name).
          - A plain pattern needs C(older_than), and does not narrow the choice of expired clusters.
          - C(!ci-prod) spares the clusters that match, and C(&team/*) those that do not, even when they have expired.
        type: list
        elements: str
      older_than:
        description: How old a cluster that matches C(name_pattern) must be, such as V(36h) or V(7d).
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
          - Keys of tags or metadata whose value is a cluster's name, for clusters of any other installer. With
            V(cluster), what is marked C(cluster=prod) is the cluster C(prod), whose maker is V(tagged).
          - A value that is also on the resources of a known installer names no cluster, and gives a warning.
        type: list
        elements: str
      reap:
        description: Delete. Without it the run is a preview.
        type: bool
        default: false
      remove_finalizers:
        description:
          - Remove the finalizers of a Cluster, its parts and its add-ons when their controllers do not.
          - This happens only after a new listing shows that nothing of the cluster is left to delete in the cloud.
        type: bool
        default: false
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
        description:
          - Further marks that mean retain, each C(key) or C(key=value), in any letter case.
          - What is retained does not count towards a cluster's age or expiry.
        type: list
        elements: str
      skip_kinds:
        description: Kinds not to examine. Their marks are not seen, C(cluster-protected) among them.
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
      vcenter_ca_cert:
        description: The authority to trust instead of the system's, as the path of a PEM or DER file, or as PEM
          text.
        type: str
      vcenter_datacenter:
        description:
          - A datacenter's name or id. VMs, folders and volumes of other datacenters are then never touched.
          - Needed to create a cluster when the vCenter has more than one.
        type: str
      vcenter_folder:
        description:
          - A VM folder, by name, path or id. A new cluster's folder is made in it, and privileges are checked on
            it.
          - Defaults to the datacenter's top folder of VMs.
          - A teardown is refused if the cluster has a VM or folder outside it.
          - If nothing else finds the cluster, a teardown reports the unmarked VMs in this folder as unproven.
        type: str
      vcenter_hostname:
        description:
          - The vCenter's name or address. Setting it enables the vSphere provider.
          - Defaults to E(VMWARE_HOST), which AWX's VMware vCenter credential sets.
        type: str
      vcenter_password:
        description: That user's password. Defaults to E(VMWARE_PASSWORD).
        type: str
      vcenter_port:
        description: The vCenter's HTTPS port. Defaults to E(VMWARE_PORT), or else 443.
        type: int
      vcenter_proxy_host:
        description: An HTTP proxy through which to reach the vCenter. Defaults to E(VMWARE_PROXY_HOST).
        type: str
      vcenter_proxy_port:
        description: That proxy's port. Defaults to E(VMWARE_PROXY_PORT), or else 80.
        type: int
      vcenter_username:
        description: The user to log in as. Defaults to E(VMWARE_USER).
        type: str
      vcenter_validate_certs:
        description:
          - Whether to verify the vCenter's certificate.
          - Defaults to E(VMWARE_VALIDATE_CERTS), or else V(true). AWX sets that variable to V(False) unless told
            otherwise.
        type: bool
      workload_context:
        description:
          - The context to use in C(workload_kubeconfig), instead of its current one.
        type: str
      workload_kubeconfig:
        description:
          - The kubeconfig file of the cluster itself.
          - It is only read, for C(keep-floatingip) annotations and C(Retain) policies.
          - The run is refused if its Nodes show that it is another cluster's.
        type: path
