---
# Only for openstack_credentials_from_cluster. To narrow it, replace the binding with a RoleBinding in each namespace
# that has Clusters or an OpenStackClusterIdentity's Secret.
apiVersion: v1
kind: List
items:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: clusterops-teardown-cluster-login
    rules:
      # patch is for the finalizer that keeps the login's Secret until the teardown has ended.
      - apiGroups: [""]
        resources: [secrets]
        verbs: [get, patch]

  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: clusterops-teardown-cluster-login
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: clusterops-teardown-cluster-login}
    subjects:
      - {kind: ServiceAccount, name: teardown, namespace: clusterops-teardown}
