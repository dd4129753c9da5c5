---
argument_specs:
  main:
    short_description: Run your own tasks, once it is clear that the teardown would start
    description:
      - It previews the teardown first, so that nothing is drained or backed up for a cluster that is protected or ambiguous.
      - The tasks can read that preview in C(before_delete_preview.report). If one fails, nothing is deleted.
    options:
      before_delete_tasks:
        description: A file of tasks, or several, as a list or separated by commas.
        type: raw
        required: true
  # `make docs` generates the rest of this file from the modules' documentation.
  module_options:
    short_description: More variables of the entry point main (documentation only)
    description:
      - The role passes these variables to M(clusterops.teardown.cluster_teardown).
      - They are listed apart from C(main) so that only the modules validate them. Do not run this entry point.
    options:
      approved_plan:
        description:
          - A preview's plan, or the path of its file. Only what it lists, and can still go, is deleted.
          - Anything else that would go is reported as C(blocked).
          - A plan that is stale, damaged, masked, or for another cluster, endpoint, region or project is refused.
            So is one that was made with other C(owner_tags) or another C(teardown_scope).
        type: raw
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
      inventory_path:
        description:
          - The inventory that create wrote. After the delete, a warning names it and its key as stale. No file
            is deleted.
          - By default the run looks in the current directory, and in C(inventory/) below it.
        type: str
      kubeconfig_path:
        description: The cluster's kubeconfig, to name as stale. It is not read.
        type: path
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
      molecule_run:
        description: Set by C(molecule_create.yml) and C(molecule_destroy.yml), which act only on molecule's own
          clusters.
        type: dict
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
      openstack_credentials_from_cluster:
        description:
          - Log in to OpenStack with the Secret that the OpenStackCluster's C(identityRef) names. Only the login,
            the region and an inline CA are taken from it.
          - Also read the workload cluster's keep marks through the Secret C(<name>-kubeconfig). If that fails,
            volumes and Services' addresses stay.
          - It needs C(cluster_namespace) and a management cluster, and cannot be combined with another OpenStack
            login.
        type: bool
        default: false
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
      plan_lifetime:
        description: How long the plan can be applied, such as V(90m), V(36h) or V(7d).
        type: str
        default: 24h
      remove_finalizers:
        description:
          - Remove the finalizers of a Cluster, its parts and its add-ons when their controllers do not.
          - This happens only after a new listing shows that nothing of the cluster is left to delete in the cloud.
        type: bool
        default: false
      require_approved_plan:
        description: Refuse to delete without C(approved_plan). A check-mode run needs none.
        type: bool
        default: false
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
      ssh_private_key_path:
        description: The cluster's private SSH key, to name as stale.
        type: str
      status_path:
        description:
          - The record that C(create_cluster.yml) keeps. If it says that provisioning of this cluster never began
            here, a failed login does not fail the run, and the report says that the cloud was not looked at.
        type: path
      teardown_concurrency:
        description: How many steps run at once for each provider. On OpenStack it also limits simultaneous reads.
        type: int
        default: 16
      teardown_scope:
        description:
          - V(all) deletes the whole cluster.
          - V(workloads) deletes only what the running cluster made for itself, such as its Services' load balancers,
            and leaves the installer's resources to the installer. Use it before C(terraform destroy).
          - An empty value is refused.
        type: str
        choices:
          - all
          - workloads
        default: all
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
