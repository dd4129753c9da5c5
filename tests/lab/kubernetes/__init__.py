"""A real Kubernetes control plane on loopback, with stand-ins for Cluster API's controllers."""
