---
ansible_python_interpreter: "{{ ansible_playbook_python }}"
cluster_name: elm
management_namespace: "{{ lookup('ansible.builtin.env', 'LAB_MANAGEMENT_NAMESPACE') }}"
