---
lab_host: "{{ lookup('env', 'LAB_HOST') }}"
lab_namespace: "{{ lookup('env', 'LAB_NAMESPACE') }}"
lab_ca_cert: "{{ lookup('env', 'LAB_CA_CERT') }}"
lab_login: {Authorization: "Bearer {{ lookup('env', 'LAB_TOKEN') }}"}
cluster_url: "{{ lab_host }}/apis/cluster.x-k8s.io/v1beta1/namespaces/{{ lab_namespace }}/clusters/elm"
events_url: "{{ lab_host }}/api/v1/namespaces/{{ lab_namespace }}/events?fieldSelector=involvedObject.name=elm"
ansible_python_interpreter: "{{ ansible_playbook_python }}"
ansible_pipelining: true
