---
minor_changes:
  - A teardown repairs what stops a delete, as a step that the preview shows.
    It forces a soft-deleted server, deletes a volume's dead attachment, and enables a disabled trunk.
  - A resource in a state that only an admin can end is ``blocked`` at once, and the report gives the admin's command. So is one whose passing state is stuck.
  - A delete that gets 409 for 90 seconds, while no other delete finishes, is ``blocked`` instead of being retried until ``teardown_timeout``.
bugfixes:
  - A server or load balancer in ERROR no longer stalls a teardown under Magnum or a live Cluster object. It is deleted instead of being tagged.
  - A soft-deleted server is no longer reported as deleted.
  - Old versions in a Swift container count as data. With ``delete_volumes``, they are deleted, and so are the segments of large objects.
  - A snapshot that Ceph keeps for a cloned volume is ``blocked`` after one delete, and the report names that volume.
  - The preview shows that a Designate zone stays while it is shared with another project.
  - A run that reaches ``teardown_timeout`` during its last listing no longer advises ``skip_kinds``.
  - A secret stays when Barbican supports consumers but does not send them, or when it has consumers and is named in ``claim_ids``.
  - A Magnum resize with ``nodes_to_remove`` no longer fails on a cloud that soft-deletes servers.
