---
- name: Create the cluster
  ansible.builtin.import_playbook: ../../../playbooks/molecule_create.yml

- name: Check that a job that is killed now leaves its cluster to the reaper
  hosts: localhost
  gather_facts: false
  tasks:
    - name: List the project's clusters
      clusterops.teardown.cluster_info:
      register: listed

    - name: The cluster has an expiry
      ansible.builtin.assert:
        that: listed.clusters | selectattr('expires_at') | map(attribute='name') | list == ['prod']
