---
argument_specs:
  main:
    short_description: Make the add-ons of a cluster in its Cluster API management cluster
    description:
      - It also reads C(cluster_name), C(cluster_namespace) and the C(management_) variables.
    options:
      addons:
        description:
          - A list of add-ons, or their names separated by commas.
          - Each is a name, or a dictionary of the options of M(clusterops.teardown.cluster_addon).
        type: raw
      cluster_addons_cluster:
        description: The name of the Cluster object, when it is not C(cluster_name).
        type: str
  # `make docs` generates the rest of this file from the modules' documentation.
  module_options:
    short_description: More variables of the entry point main (documentation only)
    description:
      - The role passes these variables to M(clusterops.teardown.cluster_addon).
      - They are listed apart from C(main) so that only the modules validate them. Do not run this entry point.
    options:
      cluster_name:
        description: The workload cluster that the add-on works for. It must not be empty.
        type: str
      cluster_namespace:
        description: The namespace of that cluster's Cluster. Needed when the name fits several, or none yet.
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
      teardown_concurrency:
        description: How many steps run at once for each provider. On OpenStack it also limits simultaneous reads.
        type: int
        default: 16
      teardown_timeout:
        description: The time limit of the whole run, in seconds.
        type: int
        default: 1800
