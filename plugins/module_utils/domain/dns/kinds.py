"""The names of the DNS kinds, which Designate and Cloud DNS share."""

RECORD = "dns_record"
ZONE = "dns_zone"
