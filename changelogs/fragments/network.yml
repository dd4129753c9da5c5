---
minor_changes:
  - >-
    ``claim_ids`` also takes any resource in the project that blocks the cluster, unless another cluster's mark is on it.
  - >-
    New kinds: ``subnet_pool``, ``qos_policy`` and ``network_segment_range`` are deleted when they carry the cluster's mark.
    A ``share_network`` on the cluster's subnet is reported as ``unproven``, and can be claimed.
  - >-
    A teardown deletes OVN's health-monitor and additional VIP ports, leaked VIP ports, OpenShift's egress IP ports, unmarked
    trunks and their subports, the in-tree provider's load balancers, and the servers of a user-provisioned OpenShift install.
    See ``docs/unmarked.md``.
  - >-
    A router port that serves several subnets is reported once for each subnet, with the id ``<port id>:<subnet id>``.
    If an approved plan lists such a port, preview and approve it again.
bugfixes:
  - A router interface that a listing leaves out is read by id, and no longer counts as gone.
  - A node that found no host, is still building or has lost its port is deleted, or reported as ``unproven``. It was passed over.
  - The cluster's router is unplugged from a user's subnet that has no other ports. It was blocked.
  - Only the cluster's subnet is unplugged from a router port that several IPv6 subnets share.
  - A router interface whose router is gone is deleted.
  - A port with an unfamiliar ``network:`` owner is named as a blocker. The run waited for it until the timeout.
  - On a Neutron without the tag extension, a floating IP is released, with ``cluster-released`` in its description.
  - A teardown works on a Neutron that has tags for only some kinds, through the extensions ``tag`` and ``tag-ext``. It deleted nothing.
  - A scale-down deletes an unmarked trunk with its node's port. It was refused.
  - Tags that Neutron does not send count as unknown when its list of extensions is empty. They counted as absent.
