---
- name: Create the cluster again
  ansible.builtin.import_playbook: ../../../playbooks/molecule_create.yml

- name: Check the second run
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'kube_control_plane') }}"
  gather_facts: false
  tasks:
    - name: Nothing changed, and the inventory names the key
      ansible.builtin.assert:
        that:
          - hostvars.localhost.infrastructure_result is not changed
          - ansible_ssh_private_key_file is file
