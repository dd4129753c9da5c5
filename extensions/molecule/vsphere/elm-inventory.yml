# Written by clusterops.teardown.create_cluster, which rewrites it on each run.
all:
  hosts:
    elm-control-plane-0:
      ansible_host: 192.0.2.3
      ip: 192.0.2.3
      access_ip: 192.0.2.3
      kube_apiserver_port: 6443
      supplementary_addresses_in_ssl_keys:
      - 192.0.2.3
    elm-worker-0:
      ansible_host: 192.0.2.2
      ip: 192.0.2.2
      access_ip: 192.0.2.2
      kube_apiserver_port: 6443
      supplementary_addresses_in_ssl_keys:
      - 192.0.2.3
    elm-worker-1:
      ansible_host: 192.0.2.4
      ip: 192.0.2.4
      access_ip: 192.0.2.4
      kube_apiserver_port: 6443
      supplementary_addresses_in_ssl_keys:
      - 192.0.2.3
  children:
    kube_control_plane:
      hosts:
        elm-control-plane-0: {}
    etcd:
      hosts:
        elm-control-plane-0: {}
    kube_node:
      hosts:
        elm-worker-0: {}
        elm-worker-1: {}
    k8s_cluster:
      children:
        kube_control_plane: {}
        kube_node: {}
    node_group_worker:
      hosts:
        elm-worker-0: {}
        elm-worker-1: {}
