---
- name: The least that a play can ask of OpenStack
  hosts: localhost
  gather_facts: false
  tasks:
    - name: List routers
      openstack.cloud.routers_info:
        cloud: lab
