---
argument_specs:
  main:
    short_description: Create or resize the cluster that the variables describe
    description:
      - It checks the credentials, builds the infrastructure, publishes the DNS records, installs the add-ons,
        and adds the nodes to the running playbook. It runs on the controller, and fails if a step fails.
      - Every option of M(clusterops.teardown.cluster_infrastructure) is a variable of this role, and is checked by that module.
      - That module's result is registered as C(infrastructure_result).
    options:
      cluster_name:
        description: The cluster's name.
        type: raw
      ignore_variables:
        description: Variables of your own that the role would otherwise refuse as likely mistakes, such as C(dry_run).
        type: raw
  # `make docs` generates the rest of this file from the modules' documentation.
  module_options:
    short_description: More variables of the entry point main (documentation only)
    description:
      - The role passes these variables to M(clusterops.teardown.cluster_infrastructure), M(clusterops.teardown.creds_check),
        M(clusterops.teardown.dns_cluster_records), M(clusterops.teardown.cluster_addon).
      - They are listed apart from C(main) so that only the modules validate them. Do not run this entry point.
    options:
      allocate_floating_ips:
        description: V(false) forbids allocating a new floating IP. Defaults to V(true).
        type: bool
      allow_removal:
        description:
          - With V(false), a run is refused if it would remove a node, or give an existing cluster an earlier expiry.
          - The job template that C(configure_awx.yml) makes sets it to V(false). Left out, it is V(true).
        type: bool
      allowed_address_pairs:
        description: Ranges that the nodes may send from besides their own addresses, such as the pod network.
        type: list
        elements: str
      allowed_cidrs:
        description:
          - Who may reach the API, SSH and node ports.
          - Left out, the rules stay, and a new cluster admits no one outside its subnet.
        type: list
        elements: str
      api_allowed_cidrs:
        description:
          - Who may reach the API. Defaults to C(allowed_cidrs).
          - Once it has been given, it stays when it is left out, and C(allowed_cidrs) no longer changes it.
        type: list
        elements: str
      api_floating_ip:
        description: The API's floating IP, by address or id. It must exist and be free, and is never marked or
          deleted.
        type: str
      api_port:
        description: The API's port. Defaults to V(6443).
        type: int
      availability_zone:
        description: The servers' availability zone.
        type: str
      availability_zones:
        description:
          - Zones over which each group's nodes are spread evenly, in place of C(availability_zone).
          - A node keeps its zone. A new node goes to the zone that has the fewest nodes of its group.
        type: list
        elements: str
      bastion_enabled:
        description:
          - Adds a bastion with a floating IP. The nodes then accept SSH only from the bastion.
          - V(false) removes it. Left out, a bastion stays, and a new cluster gets none.
        type: bool
      bastion_flavor:
        description: The bastion's flavor, in place of C(flavor).
        type: str
      bastion_image:
        description: The bastion's image, in place of C(image).
        type: str
      bastion_security_groups:
        description: Your own security groups for the bastion, by name or id.
        type: list
        elements: str
      before_remove_tasks:
        description:
          - Files of tasks that the role C(create) runs before each node goes, as a list or separated by commas.
          - The module does not run them. It keeps the surplus nodes, and returns them in C(pending_removals).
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
      cluster_backend:
        description: What builds the cluster. Defaults to the provider in use.
        type: str
        choices:
          - openstack
          - vsphere
          - magnum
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
        description: The cluster's name.
        type: str
      cluster_namespace:
        description: Tells apart two clusters of one name in one project.
        type: str
      cluster_providers:
        description:
          - The providers to use, out of V(openstack), V(clouddns), V(vsphere) and V(kubernetes).
          - By default, each provider for which another option is set. If there is none, each provider whose usual
            environment variables are set.
        type: list
        elements: str
      cluster_template:
        description: Defaults for the options that describe the cluster, as a dict or the path of a YAML or JSON
          file.
        type: raw
      data_volumes:
        description:
          - The data volumes of every node but the bastion, as a list. Each has a C(name), a C(size) in GiB, and
            optionally a C(type). A volume can grow.
          - They outlive a scale-down and a teardown, and the next node of the same name gets them back.
        type: raw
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
      dns_nameservers:
        description: The name servers of the subnet that is made for the cluster.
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
      expires_in:
        description: How long until the reaper may take the cluster, such as V(8h). Without it, an expiry is cleared.
        type: str
      expiry_warning_days:
        description: Warn of an OpenStack application credential or password that expires within this many days.
        type: int
        default: 14
      external_network:
        description: The network of floating IPs and of the router's gateway, by name or id.
        type: str
      fixed_network:
        description: Your own network, by name or id. It is never marked or deleted.
        type: str
      fixed_subnet:
        description: Your own subnet, by name or id. Needed when C(fixed_network) has more than one IPv4 subnet.
        type: str
      flavor:
        description: The flavor of every server, by name or id, unless its group names another.
        type: str
      floating_ip_enabled:
        description: Gives the API a floating IP. V(false) makes a private cluster. Defaults to V(true).
        type: bool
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
      floating_ip_pool:
        description: Your floating IPs that a cluster may borrow, by address, id or tag. They are never marked or
          deleted.
        type: list
        elements: str
      image:
        description: The image of every server, by name or id, unless its group names another.
        type: str
      inventory_path:
        description: Where to write an inventory with Kubespray's groups. In a directory, it is C(<name>-inventory.yml).
        type: str
      keypair:
        description: The name of your own keypair, for the servers.
        type: str
      kubeconfig_path:
        description: On Magnum, where to write an administrator's kubeconfig, with mode 0600.
        type: path
      load_balancer_provider:
        description: On OpenStack, the Octavia provider, such as V(amphora) or V(ovn). Defaults to the cloud's.
        type: str
      magnum_labels:
        description: On Magnum, the driver's settings, laid over the template's. They cannot be changed later.
        type: dict
      magnum_template:
        description: On Magnum, the cluster template, by name or uuid. Changing it starts an upgrade.
        type: str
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
      master_availability_zones:
        description: The control plane's zones, in place of C(availability_zones).
        type: list
        elements: str
      master_count:
        description: The number of control-plane servers. Left out, it stays, and a new cluster gets V(1).
        type: int
      master_data_volumes:
        description: The control plane's data volumes, in place of C(data_volumes).
        type: raw
      master_flavor:
        description: The control plane's flavor, in place of C(flavor).
        type: str
      master_image:
        description: The control plane's image, in place of C(image).
        type: str
      master_lb_enabled:
        description: Puts a load balancer in front of the API. Without it, C(master_count) must be 1. Defaults to
          V(true).
        type: bool
      master_node_labels:
        description: The control plane's labels, in the form of C(node_labels).
        type: raw
      master_node_taints:
        description: The control plane's taints, in the form of C(node_taints).
        type: raw
      master_root_volume_size:
        description: The control plane's root volume, in place of C(root_volume_size).
        type: raw
      master_security_groups:
        description: Your own security groups for the control plane, in place of C(security_groups).
        type: list
        elements: str
      master_user_data:
        description: The control plane's user data, in place of C(user_data).
        type: str
      metrics_path:
        description: Where to write the result for Prometheus's textfile collector, which reads names that end in
          C(.prom).
        type: path
      molecule_run:
        description: Set by C(molecule_create.yml) and C(molecule_destroy.yml), which act only on molecule's own
          clusters.
        type: dict
      node_count:
        description:
          - The number of nodes in the group C(worker), which every cluster has. It may be V(0).
          - Left out, it stays, and a new cluster gets V(1).
        type: int
      node_groups:
        description:
          - Further groups of nodes, as a list. A group that the list lacks is removed. Left out, all groups stay.
          - Each has a C(name), and may have C(count), C(flavor), C(image), C(root_volume_size), C(root_volume_type),
            C(availability_zone), C(availability_zones), C(data_volumes), C(security_groups), C(node_labels), C(node_taints)
            and C(user_data). A new group's count defaults to 1.
        type: raw
      node_labels:
        description: The Kubernetes labels of the nodes outside the control plane, as a dictionary, for the inventory.
        type: raw
      node_port_allowed_cidrs:
        description:
          - Who may reach the node ports. Defaults to C(allowed_cidrs).
          - Once it has been given, it stays when it is left out, and C(allowed_cidrs) no longer changes it.
        type: list
        elements: str
      node_taints:
        description:
          - The Kubernetes taints of the nodes outside the control plane, for the inventory.
          - A list, such as V([dedicated=gpu:NoSchedule]).
        type: raw
      nodes_to_remove:
        description:
          - The nodes that go when a count is lowered, by name, id or address. By default the highest numbers go.
          - A control-plane node goes only when it is named here. Remove its etcd member first.
        type: list
        elements: str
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
      protect:
        description:
          - V(true) marks the cluster as protected, so that nothing of it is deleted, not even by a scale-down.
          - V(false) lifts the protection, in a run that removes no node. It is refused if C(allow_removal) is false.
            Left out, the protection stays as it is.
        type: bool
      report_path:
        description:
          - Where to write the report, also in check mode. A file is HTML if its name ends in C(.html), CSV with
            one row for each resource if it ends in C(.csv), and otherwise JSON.
          - Give several, as in V(prod.json,prod.html), to get each form.
        type: list
        elements: path
      resource_tags:
        description:
          - A dictionary that is written on every resource of the cluster that can hold tags or metadata.
          - A key that is dropped from it is removed. Tags that others added stay. Left out, the tags stay.
        type: raw
      retain:
        description:
          - What to mark so that it survives a delete and is used by the next create. Marks are only added here.
          - On OpenStack, any of V(api_floating_ip), V(bastion_floating_ip), V(network), V(router), V(load_balancer)
            and V(security_groups).
        type: list
        elements: str
      retain_ids:
        description: Ids or addresses to keep when scaling down.
        type: list
        elements: str
      retain_tags:
        description: Further marks that keep a node or its disk when scaling down, each C(key) or C(key=value).
        type: list
        elements: str
      root_volume_size:
        description:
          - Boot from a volume of this many GiB, such as V(100) or V(100G).
          - By default, and with V(0), a server boots from its flavor's disk.
        type: raw
      root_volume_type:
        description: The volume type of root volumes.
        type: str
      security_groups:
        description: Your own security groups for every node but the bastion, by name or id. They are never changed.
        type: list
        elements: str
      server_group_policy:
        description: On OpenStack, how strictly a group's servers are kept apart. Defaults to V(soft-anti-affinity).
        type: str
        choices:
          - soft-anti-affinity
          - anti-affinity
      skip_kinds:
        description: Kinds not to examine. One that the cluster is built of is refused.
        type: list
        elements: str
      ssh_allowed_cidrs:
        description:
          - Who may reach SSH. Defaults to C(allowed_cidrs).
          - Once it has been given, it stays when it is left out, and C(allowed_cidrs) no longer changes it.
        type: list
        elements: str
      ssh_private_key_path:
        description:
          - The private SSH key that the inventory names. The default is C(<name>-ssh-key) beside the inventory.
          - Unless C(keypair) or C(ssh_public_key) is set, the nodes get its public half, and a missing file is
            generated.
        type: str
      ssh_public_key:
        description:
          - An OpenSSH public key, or its file's path, from which the cluster's keypair is made.
          - With neither this nor C(keypair), a new private key is written beside the inventory.
        type: str
      ssh_user:
        description: The image's user, for the inventory.
        type: str
      status_path:
        description: The record of M(clusterops.teardown.creds_check), in which this notes that provisioning has
          begun.
        type: path
      subnet_cidr:
        description: The range of the subnet that is made for the cluster. Defaults to V(10.6.0.0/24).
        type: str
      teardown_concurrency:
        description: How many steps run at once for each provider. On OpenStack it also limits simultaneous reads.
        type: int
        default: 16
      teardown_timeout:
        description: The time limit of the whole run, in seconds.
        type: int
        default: 1800
      user_data:
        description: The text of cloud-init's user data, for every node but the bastion.
        type: str
      vcenter_api_address:
        description:
          - On vSphere, where clients reach the Kubernetes API, such as a virtual IP that you provide.
          - Defaults to the first control-plane node's address.
        type: str
      vcenter_ca_cert:
        description: The authority to trust instead of the system's, as the path of a PEM or DER file, or as PEM
          text.
        type: str
      vcenter_datacenter:
        description:
          - A datacenter's name or id. VMs, folders and volumes of other datacenters are then never touched.
          - Needed to create a cluster when the vCenter has more than one.
        type: str
      vcenter_datastore:
        description:
          - On vSphere, the datastore for the nodes' disks. Defaults to the template's.
          - Of several, separated by commas, each node gets the first that the hosts of its zone have.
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
      vcenter_resource_pool:
        description:
          - On vSphere, the compute cluster, host or resource pool that runs the nodes, by name, path or id.
          - Needed when the datacenter has more than one. A group's availability zone overrides it.
        type: str
      vcenter_username:
        description: The user to log in as. Defaults to E(VMWARE_USER).
        type: str
      vcenter_validate_certs:
        description:
          - Whether to verify the vCenter's certificate.
          - Defaults to E(VMWARE_VALIDATE_CERTS), or else V(true). AWX sets that variable to V(False) unless told
            otherwise.
        type: bool
      vcenter_wait_for_addresses:
        description: On vSphere, whether to wait until VMware Tools reports each node's address. Defaults to V(true).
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
