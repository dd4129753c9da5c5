---
# Molecule passes --tags on to destroy too, which must not leave the cluster running.
- name: Delete the scenario's cluster
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'localhost', module='cluster_teardown') }}"
  gather_facts: false
  tags: always
  # before_delete_tasks run on the play's host, and need this setting.
  connection: local
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Find the cluster's name
      clusterops.teardown.molecule_scenario:
        step: before_destroy
      register: molecule_cluster_settings

    - name: Delete the cluster
      ansible.builtin.include_role:
        name: clusterops.teardown.teardown
      vars:  # noqa: var-naming[no-role-prefix]
        cluster_name: "{{ molecule_cluster_settings.cluster_name }}"
        cluster_namespace: "{{ molecule_cluster_settings.cluster_namespace }}"
        molecule_run: "{{ molecule_cluster_settings.molecule_run }}"
        # Create and destroy share their variables, and this one is create's.
        nodes_to_remove: []

    - name: Remove the key and the inventory
      clusterops.teardown.molecule_scenario:
        step: after_destroy
        result:
          report:
            cluster: "{{ teardown_result.report.cluster }}"
            places: "{{ teardown_result.report.places }}"
