"""Runs the contenders in turn on the lab, and prints medians, ratios, requests and what each left behind."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from tests.benchmarks.teardown import cluster, contenders, timeline
from tests.benchmarks.teardown.contenders import (
    Scene,
    floor,
    info_task,
    ours,
    playbook,
    preview,
    project_cleanup,
    tofu_destroy,
)
from tests.benchmarks.teardown.distance import add_distance
from tests.benchmarks.teardown.rewind import Bookmark
from tests.lab import opentofu
from tests.lab.clusters.build import Build
from tests.lab.openstack.lab import Lab
from tests.lab.openstack.project import Cloud, Project
from tests.lab.openstack.proxy import CloudProxy
from tests.support.environment import ROOT, clean_environment


class Bench:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.cloud, self.folder, self.home = Cloud(Lab(), folder), folder, folder / "home"
        self.repeats, self.skipped, self.once = options.repeats, options.skip, options.once
        self.timelines, self.size = options.timeline, None

    def time(self, contender, project: Project, made, distant: bool = False) -> dict:
        with ExitStack() as stack:
            clouds_yaml = project.clouds_yaml
            if distant:
                proxy = stack.enter_context(CloudProxy(project))
                add_distance(proxy, project)
                clouds_yaml = proxy.clouds_yaml
            began, clock = time.time(), time.perf_counter()
            try:
                contender(Scene(made, clouds_yaml, self.home))
            except Exception as error:
                if contender in (ours, preview):
                    raise SystemExit(f"Our run failed: {error}") from None
                print(f"  {contender.__name__} failed: {error}"[:1600])
            seconds = time.perf_counter() - clock
        if self.timelines and contender in (ours, floor):
            timeline.show(f"{contender.__name__}: {seconds:.1f} s", project.requests(began), began)
        sent = proxy.exchanges if distant else project.requests(began)
        logins = sum(request.method == "POST" and "/auth/tokens" in request.path for request in sent)
        pages = sum(bool(re.search("marker=[^&]", request.path)) for request in sent)
        return {"seconds": seconds, "requests": len(sent), "logins": logins, "pages": pages}

    def built(self, servers: int, balancers: int) -> tuple[Project, cluster.Cluster, Bookmark]:
        """Builds the cluster. Consecutive rows of the same size reuse it."""
        if self.size != (servers, balancers):
            project = self.cloud.new_project()
            made = cluster.make(project, self.folder / project.id, servers, balancers)
            self.scene = project, made, Bookmark(self.cloud.lab)
            self.size = servers, balancers
        self.scene[2].rewind()
        self.scene[0].snapshot()  # so that no contender waits for the restarted Nova to load its code
        return self.scene

    def race(self, title: str, racers: list, servers: int, balancers: int, distant: bool) -> None:
        runs = defaultdict(list)
        for number in range(self.repeats):
            for contender in (racer for racer in racers if racer.__name__ not in self.skipped):
                if number and contender.__name__ in self.once:
                    continue
                project, made, _ = self.built(servers, balancers)
                run = self.time(contender, project, made, distant)
                runs[contender.__name__].append({**run, "left": len(project.snapshot())})
        show(title, runs)
        fail_if_ours_left_anything(runs)

    def small(self) -> None:
        racers = [ours, floor, tofu_destroy, project_cleanup, playbook]
        self.race("10 servers, 2 load balancers, plain lab", racers, 10, 2, False)

    def distant(self) -> None:
        racers = [ours, floor, tofu_destroy, project_cleanup]
        self.race("10 servers, 2 load balancers, through the proxy", racers, 10, 2, True)

    def large(self) -> None:
        racers = [ours, floor, tofu_destroy, project_cleanup]
        self.race("100 servers, 10 load balancers, through the proxy", racers, 100, 10, True)

    def idle(self) -> None:
        (full, made, _), empty, runs = self.built(10, 2), self.cloud.new_project(), defaultdict(list)
        for _ in range(max(3, self.repeats)):
            runs["ours"].append(self.time(preview, full, made))
            runs["ours, nothing to do"].append(self.time(ours, empty, None))
            runs["info_task"].append(self.time(info_task, full, made))
        show("a preview of the small cluster", runs)

    def crowded(self) -> None:
        """A preview's count is exact. In a run, polls, shared reads and retries after 412 vary with timing."""
        runs = defaultdict(list)
        for label, foreign in (("ours, alone", 0), ("ours", 5000)):
            project, made, _ = self.built(10, 2)
            if foreign:
                cluster.add_foreign(Build(project), foreign)
                self.scene = project, made, Bookmark(self.cloud.lab)
            runs[f"{label}, preview"].append(self.time(preview, project, made))
            for _ in range(self.repeats):
                self.built(10, 2)
                run = self.time(ours, project, made)
                runs[label].append({**run, "left": len(project.snapshot()) - foreign})
        self.size = None  # the foreign resources remain, so the next row must build a new cluster
        show("the small cluster among 5,000 foreign resources", runs)
        fail_if_ours_left_anything(runs)

    def planning(self) -> None:
        runs = defaultdict(list)
        environment = clean_environment(self.home, {"PYTHONPATH": ROOT / "playbooks/collections"})
        for _ in range(max(3, self.repeats)):
            for label, size in (("ours", 100_000), ("ours, 10,000", 10_000)):
                argv = [sys.executable, "-m", "tests.benchmarks.teardown.planning", str(size)]
                seconds, megabytes = map(float, subprocess.check_output(argv, cwd=ROOT, env=environment).split())
                runs[label].append({"seconds": seconds, "megabytes": megabytes})
        show("planning 100,000 resources in memory", runs)


def fail_if_ours_left_anything(runs: dict[str, list[dict]]) -> None:
    for name, results in runs.items():
        if name.startswith("ours") and (left := [run["left"] for run in results if run.get("left")]):
            raise SystemExit(f"Our run ended with {left[0]:+} resources in the project, so its time does not count.")


def show(title: str, runs: dict[str, list[dict]]) -> None:
    print(f"\n{title}")
    own = median(run["seconds"] for run in runs["ours"])
    for name, results in runs.items():
        times = sorted(run["seconds"] for run in results)
        counts = "  ".join(f"{key} {median(run[key] for run in results):.0f}" for key in results[0] if key != "seconds")
        spread = f"({times[0]:.2f} to {times[-1]:.2f}, n={len(times)})"
        print(
            f"  {name:21} {median(times):7.2f} s {spread:26} ours/this {own / median(times):5.2f}  {counts}", flush=True
        )


def main() -> None:
    rows = ["small", "distant", "idle", "crowded", "planning", "large"]
    rivals = ["tofu_destroy", "playbook", "project_cleanup"]
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.teardown", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=rows, default=rows)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--skip", nargs="+", choices=rivals, default=[])
    parser.add_argument("--once", nargs="+", choices=rivals, default=[], help="not repeated")
    parser.add_argument("--timeline", action="store_true", help="show when our runs and the floor's sent each request")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    contenders.install_rival()
    opentofu.install()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options)
        for row in options.rows:
            getattr(bench, row)()


if __name__ == "__main__":
    main()
