"""Appends each server's zone and each volume's servers to the file that CLOUD_STATES names, as one line of JSON."""

from __future__ import annotations

import json
import os

import openstack


def main() -> None:
    cloud = openstack.connect()
    servers = list(cloud.compute.servers())
    names = {server.id: server.name for server in servers}
    zones = {server.name: server.availability_zone for server in servers if server.status == "ACTIVE"}
    volumes = {each.id: [names[a["server_id"]] for a in each.attachments] for each in cloud.block_storage.volumes()}
    with open(os.environ["CLOUD_STATES"], "a") as file:
        print(json.dumps({"zones": zones, "volumes": volumes}), file=file)


if __name__ == "__main__":
    main()
