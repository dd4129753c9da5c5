---
# Only for clusters on vSphere. To narrow it, replace the binding with a RoleBinding in each namespace that has them.
apiVersion: v1
kind: List
items:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: clusterops-teardown-vsphere
    rules:
      # The Secrets of the ClusterResourceSet <name>-crs-0 hold the vCenter password.
      - apiGroups: [""]
        resources: [secrets]
        verbs: [get, delete]

  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: clusterops-teardown-vsphere
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: clusterops-teardown-vsphere}
    subjects:
      - {kind: ServiceAccount, name: teardown, namespace: clusterops-teardown}
