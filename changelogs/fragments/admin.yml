minor_changes:
  - An admin can list, delete and purge the clusters of a deleted project, by the project's id. With all_projects, the listing
    includes deleted projects that still have resources.
  - An admin's teardown deletes Magnum's trustee user, which is the new kind trustee.
  - magnum_cluster_info - the option all_projects lists every project's clusters for an admin.
  - magnum_cluster - the diff shows the default worker group's count, and has the template's name under magnum_template in place
    of cluster_template_id.
  - The Magnum backend of create honours protect, node_labels and node_taints.
bugfixes:
  - On a cloud with several regions, a teardown no longer deletes the application credential of a Magnum cluster that runs in
    another region. A credential that is all that the region has of its cluster stays until claim_ids names it.
  - An empty Swift container is no longer deleted because one of the cluster's containers names it as its archive or as the
    place for its segments. It is reported as unproven.
  - A Swift container that the login may not read no longer hides all the others. A warning names it.
  - An admin's teardown in another project now deletes the cluster's keypairs and application credentials of other users, and its
    community images. It deletes containers and secrets if the admin has a role for them, and otherwise names that role.
  - A keypair is no longer deleted for its name if the cluster's servers have another user's key of that name, or if it is the
    admin's own and the cluster is in another project.
  - An admin's listing or preview no longer makes Neutron create a default security group in the other project.
  - A Magnum cluster whose public template has been hidden converges, and is no longer taken for a deleted one.
