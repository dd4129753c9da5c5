---
major_changes:
  - >-
    molecule_create, molecule_destroy - new playbooks for a molecule scenario's ``create.yml`` and ``destroy.yml``. Converge gets the
    cluster's hosts, the cluster has a name of the job's own and an expiry, and nothing is written to the repository.
breaking_changes:
  - >-
    create_cluster - an ``inventory_path`` that holds another cluster's inventory is refused. Give each cluster its own file,
    or delete the file of a cluster that is gone.
  - >-
    create_cluster - a new inventory names the SSH key relative to ``inventory_dir``. If you copy the inventory, copy the key too.
    A program that reads the file without Ansible must resolve that variable.
minor_changes:
  - create_cluster - ``ssh_private_key_path`` says where the private key is, or where to generate it.
  - create_cluster - a key that is generated inside a Git repository is added to the ``.gitignore`` beside it.
  - >-
    create_cluster - the inventory has each group's ``node_labels`` and ``node_taints``. For a new cluster it also has the settings of
    Kubespray's OpenStack cloud controller and Cinder CSI, and switches neither on.
  - delete_cluster - a warning names the inventory, key and kubeconfig files that are now stale.
  - wait_for_ssh - new module that waits for an SSH login, and needs no Python on the node.
bugfixes:
  - create_cluster - a run that leaves out ``ssh_user`` no longer removes the user from the inventory.
  - >-
    create_cluster - two clusters whose nodes had the same private address could share an SSH connection, so that tasks ran on the
    other cluster's node. Each node behind a hop now has its own ``ansible_control_path``.
  - create_cluster - with ``expires_in``, the first resource carries the expiry, so the reaper takes all that a killed run left.
  - delete_cluster - a released address kept its owner and expiry marks if its port was deleted at the same moment.
