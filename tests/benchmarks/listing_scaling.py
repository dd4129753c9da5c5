"""How the time of find_clusters grows with the clusters: `python -m tests.benchmarks.listing_scaling`.

The providers' listings come from memory. The makers, the ownership rules, the account and the page are the product's.
"""

from __future__ import annotations

import gc
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "playbooks/collections"))

from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.fleet import fleet_page
from tests.unit.operations.fleet.many_clusters import listing_of, project_with

SIZES = (100, 1000)
REPEATS = 7
MOST_RATIO = 12


def measure(clusters: int) -> float:
    """Returns CPU seconds.

    Each size is timed on the same total of clusters, so a busy machine slows all sizes equally.
    """
    resources, runs = project_with(clusters), max(SIZES) // clusters
    gc.collect()
    start = time.process_time()
    for _ in range(runs):
        listing = listing_of(resources, quotas={})
        fleet_page(listing)
    seconds = (time.process_time() - start) / runs
    if listing["summary"]["active"] != clusters or len(listing["clusters"]) != clusters:
        sys.exit("The listing does not show exactly the clusters that were made.")
    return seconds


def main() -> None:
    rounds = [[measure(size) for size in SIZES] for _ in range(REPEATS)]
    best = [min(seconds) for seconds in zip(*rounds, strict=True)]
    for size, seconds in zip(SIZES, best, strict=True):
        print(f"{size:>5} clusters: {seconds:.2f} s of CPU")
    print(f"Ten times the clusters cost {best[1] / best[0]:.1f} times the CPU.")
    sys.exit(best[1] / best[0] > MOST_RATIO)


if __name__ == "__main__":
    main()
