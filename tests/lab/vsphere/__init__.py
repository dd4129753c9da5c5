"""The vSphere lab: govmomi's vCenter simulator behind a TLS front."""
