---
- name: What a careful user writes with openstack.cloud alone
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/openstack.cloud.openstack:
      cloud: lab
  tasks:
    - name: Find the router
      openstack.cloud.routers_info: {name: "{{ network }}"}
      register: routers
    - name: Find its addresses
      openstack.cloud.floating_ip_info: {router: "{{ routers.routers[0].id }}"}
      register: addresses
    # The floating_ip module needs a server, which a load balancer's address does not have.
    - name: Delete the addresses
      openstack.cloud.resource: {service: network, type: ip, attributes: {id: "{{ item }}"}, state: absent}
      loop: "{{ addresses.floating_ips | map(attribute='id') }}"
    - name: Find the load balancers
      openstack.cloud.resources: {service: load_balancer, type: load_balancer}
      register: balancers
    - name: Delete the load balancers
      openstack.cloud.loadbalancer: {name: "{{ item }}", state: absent}
      loop: "{{ balancers.resources | map(attribute='name') | select('search', prefix) }}"
    - name: Find the servers
      openstack.cloud.server_info: {name: "{{ prefix }}-*"}
      register: servers
    - name: Delete the servers
      openstack.cloud.server: {name: "{{ item }}", state: absent}
      loop: "{{ servers.servers | map(attribute='id') }}"
    - name: Find the ports
      openstack.cloud.port_info: {}
      register: ports
    - name: Delete the ports
      openstack.cloud.port: {name: "{{ item }}", state: absent}
      loop: "{{ ports.ports | selectattr('name', 'match', prefix) | map(attribute='id') }}"
    - name: Find the security groups
      openstack.cloud.security_group_info: {}
      register: found
    - name: Delete the security groups
      openstack.cloud.security_group: {name: "{{ item }}", state: absent}
      loop: "{{ found.security_groups | map(attribute='name') | select('search', prefix) }}"
    - name: Delete the router
      openstack.cloud.router: {name: "{{ network }}", state: absent}
    - name: Delete the subnet
      openstack.cloud.subnet: {name: "{{ network }}", state: absent}
    - name: Delete the network
      openstack.cloud.network: {name: "{{ network }}", state: absent}
