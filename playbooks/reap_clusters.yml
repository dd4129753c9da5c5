---
- name: Reap clusters
  hosts: localhost
  connection: local
  gather_facts: false
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Refuse a cluster's name, which would not narrow the run
      ansible.builtin.fail:
        msg: >-
          cluster_name is set, but the reaper takes every cluster that is due. Nothing was changed.
          Use delete_cluster.yml for one cluster, or narrow the reaper with cluster_keys.
      when: cluster_name | default('', true) | string | trim | length > 0

    - name: Reap
      ansible.builtin.import_role:
        name: clusterops.teardown.reap
