---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: clusterops-teardown

  - apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: teardown
      namespace: clusterops-teardown

  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: clusterops-teardown
    rules:
      # patch is for our finalizer. There is no delete: only a person or Git deletes a Cluster.
      - apiGroups: [cluster.x-k8s.io]
        resources: [clusters]
        verbs: [get, list, watch, patch]
      # A Cluster's parts record its cloud resources, and a report names the part that holds a delete up.
      - apiGroups:
          - cluster.x-k8s.io
          - infrastructure.cluster.x-k8s.io
          - controlplane.cluster.x-k8s.io
          - bootstrap.cluster.x-k8s.io
        resources: ["*"]
        verbs: [get, list]
      # An address is saved from the controller by writing it into the spec. An annotation wakes a controller that has
      # backed off.
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        resources: [openstackclusters, openstackmachines, openstackservers, vsphereclusters, vspherevms]
        verbs: [patch]
      - apiGroups: [addons.cluster.x-k8s.io]
        resources: [helmchartproxies, helmreleaseproxies, clusterresourcesets]
        verbs: [get, list, patch, delete]
      # A ClusterResourceSet's manifests. create is for a record that tells two clusters with the same marks apart.
      - apiGroups: [""]
        resources: [configmaps]
        verbs: [get, list, create, patch, delete]
      # They show whether someone else's hook holds a Cluster too.
      - apiGroups: [runtime.cluster.x-k8s.io]
        resources: [extensionconfigs]
        verbs: [list]
      - apiGroups: [""]
        resources: [events]
        verbs: [get, create, patch]
      # The Nodes show which Cluster is the management cluster itself.
      - apiGroups: [""]
        resources: [nodes]
        verbs: [list]
      # The image of CAPO's Deployment shows its version.
      - apiGroups: [apps]
        resources: [deployments]
        verbs: [list]
      - apiGroups: [""]
        resources: [namespaces]
        verbs: [get]

  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: clusterops-teardown
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: clusterops-teardown}
    subjects:
      - {kind: ServiceAccount, name: teardown, namespace: clusterops-teardown}

  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      name: leases
      namespace: clusterops-teardown
    rules:
      - apiGroups: [coordination.k8s.io]
        resources: [leases]
        verbs: [get, list, watch, create, patch, delete]

  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      name: leases
      namespace: clusterops-teardown
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: leases}
    subjects:
      - {kind: ServiceAccount, name: teardown, namespace: clusterops-teardown}
