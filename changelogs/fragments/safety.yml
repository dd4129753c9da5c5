---
breaking_changes:
  - >-
    A Service's floating IP is released (disassociated and still allocated) when the workload cluster was not read. So is
    a Cluster API address that is older than the rest of its cluster. To delete them as before, set
    ``floating_ip_mode=delete``, or give ``workload_kubeconfig``. A cluster that has ``cluster-expires`` is not affected.
  - >-
    ``floating_ip_mode=delete`` also deletes the addresses that earlier runs released for the cluster. To keep one, tag it
    ``retain``.
  - >-
    ``keep``, ``do-not-delete``, ``no-delete``, ``preserve`` and ``protected`` keep a resource as ``retain`` does, also
    within a description. Remove the word from a resource that should go; a preview quotes it.
  - >-
    While a kind that can hold marks cannot be listed, nothing is deleted. If a service in your catalog is down for good,
    put its kinds in ``skip_kinds``; the error names them.
  - >-
    Two clusters with the same marks whose nodes are not connected are refused. Set the ``cluster_key`` that the message
    gives.
  - >-
    ``cluster.local`` is a default name, so it no longer proves ownership without further evidence. Put such
    resources in ``claim_ids``.
  - >-
    A server on a Cluster API port that is not named for it, and a server's snapshot that only inherited ``cluster-owner``,
    are ``unproven``. Put them in ``claim_ids`` to delete them.
  - >-
    ``floating_ip_release`` with an empty ``address``, ``id`` or ``server`` selects no address. Leave the option out to select
    all of the cluster's. It releases an address that a DNS record of the cluster points at, unless you name the address
    or set ``floating_ip_mode=delete``.
minor_changes:
  - A 403 for a kind that the cluster's installer never uses, such as Heat's stacks, is a warning.
  - An entry of ``retain_tags`` is also found in descriptions, and warns when it matches nothing.
  - A resource that a foreign retained resource needs is ``retained``, not ``blocked``.
bugfixes:
  - A catalog that lists Nova's ``/v2`` no longer hides tags, locks and delete-on-termination flags.
  - If one of the cluster's resources refers to a resource that a listing omits, that resource is read by id.
  - Load balancers, their members and Heat stacks that a listing omits are read by id.
  - A mark that is added to an installer's description no longer hides the resource from the teardown.
  - A resource that was found only through a shared or unproven resource is ``unproven``, and is reported.
  - A volume that was restored from a node disk's backup is data.
  - A secret stays while someone else's listener uses it or it has consumers. One unreadable secret no longer hides the others.
  - A delete stops and fails when a cluster of the same name is created meanwhile.
  - A retained resource that has gone by the end of the run is ``failed``, and the report lists it first.
  - A Swift container that has the cluster's mark is found whatever its name.
  - On ansible-core 2.22, a password inside ``openstack_auth`` or ``openstack_cloud`` is masked in the output and the log.
  - A second run with ``cluster_maker`` finds what the first run tagged.
  - A listing that never ends is refused once it exceeds 500,000 resources.
