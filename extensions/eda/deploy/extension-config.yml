---
# Cluster API must run with EXP_RUNTIME_SDK=true. Before v1.11, use runtime.cluster.x-k8s.io/v1alpha1.
apiVersion: runtime.cluster.x-k8s.io/v1beta2
kind: ExtensionConfig
metadata:
  name: clusterops-teardown
  annotations:
    runtime.cluster.x-k8s.io/inject-ca-from-secret: clusterops-teardown/teardown-hook
spec:
  clientConfig:
    service: {namespace: clusterops-teardown, name: teardown-hook, port: 443}
  # While the rulebook is down, no ClusterClass cluster in these namespaces can be deleted. Narrow this if you can.
  namespaceSelector: {}
