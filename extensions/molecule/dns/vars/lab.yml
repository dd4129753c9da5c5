---
lab: "{{ lookup('ansible.builtin.env', 'DNS_LAB') | from_json }}"
ansible_python_interpreter: "{{ ansible_playbook_python }}"
cluster_name: elm
cluster_domain: "{{ lab.cluster_domain }}"
openstack_cloud: "{{ lab.openstack_cloud }}"
dns_project: "{{ lab.dns_project }}"
dns_endpoint: "{{ lab.dns_endpoint }}"
dns_service_account_file: "{{ lab.dns_service_account_file }}"
