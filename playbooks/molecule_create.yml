---
# Molecule passes --tags on to create too. With nothing created, converge would pass on no hosts.
- name: Create the scenario's cluster
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'localhost') }}"
  gather_facts: false
  tags: always
  tasks:
    - name: Choose the cluster's name and files
      clusterops.teardown.molecule_scenario:
        step: before_create
      register: molecule_cluster_settings

    - name: Create the cluster
      ansible.builtin.include_role:
        name: clusterops.teardown.create
      vars:  # noqa: var-naming[no-role-prefix]
        cluster_name: "{{ molecule_cluster_settings.cluster_name }}"
        cluster_namespace: "{{ molecule_cluster_settings.cluster_namespace }}"
        inventory_path: "{{ molecule_cluster_settings.inventory_path }}"
        molecule_run: "{{ molecule_cluster_settings.molecule_run }}"
        # The hosts come from the inventory below, which leaves out the bastion.
        cluster_hosts_entries: []

    - name: Give the nodes to molecule
      clusterops.teardown.molecule_scenario:
        step: after_create
        result:
          cluster: "{{ infrastructure_result.cluster }}"
          inventory_hosts: "{{ infrastructure_result.inventory_hosts }}"

    - name: Read the new inventory
      ansible.builtin.meta: refresh_inventory

- name: Reach the scenario's nodes
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'molecule_cluster') }}"
  gather_facts: false
  become: false
  tags: always
  tasks:
    - name: Let `molecule login` find the nodes  # noqa: run-once[task]
      clusterops.teardown.molecule_scenario:
        step: login
      run_once: true

    - name: Wait for SSH
      clusterops.teardown.wait_for_ssh:
        timeout: "{{ hostvars.localhost.molecule_cluster_settings.ssh_timeout }}"
      when: hostvars.localhost.molecule_cluster_settings.waits_for_ssh
