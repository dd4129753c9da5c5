"""How a DNS teardown's time grows with the records: `python -m tests.benchmarks.dns_scaling`."""

from __future__ import annotations

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "playbooks/collections"))

from tests.integration.dns.hosts import CloudDnsHost
from tests.integration.dns.product import delete
from tests.lab.clouddns.fixtures import GoogleProject
from tests.lab.clouddns.server import CloudDns

SIZES = (250, 2500)
REPEATS = 3
MOST_RATIO = 13


def measure(server: CloudDns, folder: Path, records: int) -> tuple[float, float, int]:
    """Returns elapsed seconds, CPU seconds and the number of changes.

    A neighbour has equally many records in the zone.
    """
    host = CloudDnsHost(GoogleProject.create(server, folder))
    host.project.polls_until_done = 0  # a fixed wait would hide how the time grows
    zone = host.zone("example.test")
    for number in range(records):
        for owner in ("elm", "oak"):
            host.published(zone, f"{owner}{number}.example.test", owner)
    clock, cpu = time.perf_counter(), time.process_time()
    report = delete(host, "elm")
    result = time.perf_counter() - clock, time.process_time() - cpu, len(host.writes())
    if not report.complete or len(host.records(zone)) != 2 * records:
        sys.exit("The teardown did not remove exactly the cluster's records.")
    return result


def main() -> None:
    with CloudDns(validate=False) as server, tempfile.TemporaryDirectory() as folder:
        best = [min(measure(server, Path(folder), size) for _ in range(REPEATS)) for size in SIZES]
    for size, (clock, cpu, changes) in zip(SIZES, best, strict=True):
        print(f"{size:>5} owned records: {clock:.2f} s, {cpu:.2f} s of CPU, changes: {changes}")
    ratio = best[1][1] / best[0][1]
    print(f"Ten times the records cost {ratio:.1f} times the CPU.")
    sys.exit(ratio > MOST_RATIO)


if __name__ == "__main__":
    main()
