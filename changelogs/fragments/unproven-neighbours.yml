---
bugfixes:
  - OpenShift - a load balancer whose description is ``openshiftClusterID=<id>`` is deleted, as the installer does.
  - vSphere - a claim on a folder for cluster ``prod`` leaves the VMs that are named like nodes of ``prod-2``.
  - A volume's attachment is not deleted when its server may be another project's. The report gives the command.
  - A Keystone without application credentials does not make a run incomplete.
  - Magnum - ``claim_ids`` refuses a node of another Heat cluster, also when that cluster's record is gone.
  - Magnum - the report names magnum-cluster-api's autoscaler release, and a server group that no node group accounts for.
minor_changes:
  - >-
    ``check_credentials`` warns about the Kubernetes permissions that only some teardowns need, on Machines, Secrets,
    ConfigMaps, ExtensionConfigs and IPAddressClaims. A teardown warns if it may not list Machines.
