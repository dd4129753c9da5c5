---
- name: Create the cluster from the controller, whatever the play's hosts are
  # Two hosts may name the same cluster, and two creates of one cluster must not overlap.
  throttle: 1
  delegate_to: localhost
  environment: &directory
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars: &on_the_controller
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  block:
    - name: Check the files in before_remove_tasks
      ansible.builtin.assert:
        that: query('clusterops.teardown.task_files', before_remove_tasks, variable='before_remove_tasks') is sequence
        quiet: true
      when: before_remove_tasks | default('', true) | string | length > 0

    - name: Check credentials
      ansible.builtin.import_role:
        name: clusterops.teardown.credentials
      vars:
        credentials_for_create: true

    # Without addresses, the DNS role writes no records.
    - name: Check the DNS names before anything is built
      ansible.builtin.include_role:
        name: clusterops.teardown.cluster_dns
      when: >-
        [cluster_domain | default(''), dns_names | default(''), dns_zone | default('')] | select | list | length > 0

    - name: Build the infrastructure
      ansible.builtin.import_role:
        name: clusterops.teardown.infrastructure
        tasks_from: converge.yml

- name: Run before_remove_tasks for each surplus node, and delete it
  ansible.builtin.include_tasks: remove_nodes.yml
  when: infrastructure_result.pending_removals | default([]) | length > 0

- name: Finish the cluster from the controller
  throttle: 1
  delegate_to: localhost
  environment: *directory
  vars: *on_the_controller
  block:
    - name: Publish the cluster's DNS records
      ansible.builtin.include_role:
        name: clusterops.teardown.cluster_dns
      vars:
        create_built: "{{ infrastructure_result.cluster }}"
        cluster_dns_api_addresses: "{{ ['pending' if 'api' in create_built.pending_addresses else create_built.api_address] }}"
        cluster_dns_internal_addresses: >-
          {{ ['pending' if 'internal' in create_built.pending_addresses else create_built.api_internal_address] }}
        cluster_dns_bastion_addresses: >-
          {{ ['pending'] if 'bastion' in create_built.pending_addresses
             else create_built.nodes | selectattr('group', 'eq', 'bastion') | map(attribute='public_address') | list }}

    - name: Install the add-ons
      ansible.builtin.include_role:
        name: clusterops.teardown.cluster_addons
      vars:
        # In the management cluster, a Magnum cluster is named by its stack id, which a preview may not have yet.
        cluster_addons_cluster: "{{ infrastructure_result.cluster.stack_id | default('') }}"
      when:
        - addons | default([], true) | length > 0
        - infrastructure_result.cluster.stack_id | default('none') | length > 0

    - name: Add the nodes to this run
      ansible.builtin.import_role:
        name: clusterops.teardown.cluster_hosts
