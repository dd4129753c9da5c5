"""`make demo`: a teardown, then a create and delete round trip, on real OpenStack services on this machine."""

from __future__ import annotations

import contextlib
import shlex
import shutil
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator

from tests.lab.clusters.build import Build
from tests.lab.clusters.capo import capo
from tests.lab.clusters.made import together
from tests.lab.clusters.workloads import csi_volume, service
from tests.lab.openstack import commands, processes
from tests.lab.openstack.lab import Lab, LabError
from tests.lab.openstack.project import Cloud, Project
from tests.lab.openstack.services import SERVICES
from tests.lab.openstack.snapshot import Snapshot
from tests.support.environment import BIN, ROOT, clean_environment

FOLDER = ROOT / "build/demo"


def heading(text: str) -> None:
    print(f"\n\n=== {text} ===\n", flush=True)


def confirm(holds: bool, claim: str) -> None:
    """Each claim is checked against the cloud itself, with a client that is not the collection's."""
    if not holds:
        sys.exit(f"The demo failed. This does not hold: {claim}")
    print(f"Checked: {claim}", flush=True)


def tally(snapshot: Snapshot) -> str:
    kinds = Counter(item["kind"].replace("_", " ") for item in snapshot.values())
    return ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())) or "nothing"


def play(project: Project, playbook: str, *flags: str, **variables: str) -> None:
    variables = {"openstack_cloud": project.cloud_name, **variables}
    arguments = [*flags, *(word for name, value in variables.items() for word in ("-e", f"{name}={value}"))]
    print(f"$ ansible-playbook playbooks/{playbook} {shlex.join(arguments)}", flush=True)
    quiet = {
        "ANSIBLE_DISPLAY_SKIPPED_HOSTS": 0,
        "ANSIBLE_LOCALHOST_WARNING": 0,
        "ANSIBLE_INVENTORY_UNPARSED_WARNING": 0,
    }
    environment = clean_environment(FOLDER / "home", {**project.env, **quiet})
    argv = [BIN / "ansible-playbook", ROOT / "playbooks" / playbook, *arguments]
    # Through a pipe, because Ansible refuses a terminal or log that is not in blocking mode.
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(argv, cwd=FOLDER, env=environment, text=True, **pipes) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
    if process.returncode:
        sys.exit(f"The demo failed: {playbook} ended with status {process.returncode}.")


def show_teardown(project: Project) -> None:
    heading("Building the Cluster API cluster 'prod', and beside it 'prod-2'")
    build = Build(project)
    prod, neighbour = together(
        lambda: capo(build, "prod", workers=1), lambda: capo(build, "prod-2", api_load_balancer=False)
    )
    web = service(build, "prod", prod.subnet, node_ports=[prod.worker_0_port])
    volume = csi_volume(build, "prod", attached_to=prod.worker_0)
    build.tag("floatingips", prod.api_floating_ip, "retain")
    before = project.snapshot()
    print("prod has a Service's load balancer, a persistent volume, and an API address tagged `retain`.")
    print(f"The project holds: {tally(before)}.")

    heading("Previewing the teardown of 'prod'")
    play(project, "delete_cluster.yml", "--check", cluster_name="prod")
    confirm(project.writes() == [], "the preview sent no write.")

    heading("Deleting 'prod'")
    play(project, "delete_cluster.yml", cluster_name="prod", report_path="report.html")
    after = project.snapshot()
    confirm(after.only(neighbour.ids) == before.only(neighbour.ids), "prod-2 is unchanged in every field.")
    left = after.without(neighbour.ids).keys()
    kept = {volume, prod.api_floating_ip}
    confirm(left == {*kept, web.floating_ip}, "the volume, the retained address and the Service's address are left.")

    heading("Giving back the Service's address")
    play(project, "delete_cluster.yml", cluster_name="prod", floating_ip_mode="delete")
    confirm(project.snapshot().without(neighbour.ids).keys() == kept, "only the volume and the retained address stay.")
    print(f"The full report: {FOLDER / 'report.html'}")


def show_round_trip(project: Project) -> None:
    cluster = {"cluster_name": "demo", "image": "lab-image", "flavor": "small", "external_network": "public"}
    cluster |= {"allowed_cidrs": "198.51.100.0/24"}
    heading("Creating the cluster 'demo' in an empty project")
    play(project, "create_cluster.yml", **cluster)
    made = project.snapshot()
    print(f"The project holds: {tally(made)}.\n\n{(FOLDER / 'demo-inventory.yml').read_text()}")
    confirm([server["status"] for server in made.of("server")] == ["ACTIVE"] * 2, "both servers are active.")

    heading("Creating it again")
    writes = len(project.writes())
    play(project, "create_cluster.yml", **cluster)
    confirm(len(project.writes()) == writes, "the second run sent no write.")

    heading("Deleting 'demo'")
    play(project, "delete_cluster.yml", cluster_name="demo")
    confirm(not project.snapshot(), "the project is empty again.")


@contextlib.contextmanager
def running(lab: Lab) -> Iterator[None]:
    """Starts what is down, and afterwards stops only that."""
    down = [name for name in SERVICES if not processes.pid_of(lab, name)]
    all_down = len(down) == len(SERVICES) and not processes.pid_of(lab, "mariadb")
    try:
        if down:
            heading("Starting OpenStack on 127.0.0.1")
            commands.up(lab)
        yield
    finally:
        if down:
            commands.down(lab, () if all_down else down)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("The demo was stopped."))
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    try:
        lab = Lab.create()
        with running(lab):
            cloud = Cloud(lab, FOLDER)
            show_teardown(cloud.new_project())
            show_round_trip(cloud.new_project())
    except (LabError, KeyboardInterrupt) as error:
        sys.exit(str(error) or "The demo was stopped.")
    heading(f"Done. The report and the inventory are in {FOLDER}")


if __name__ == "__main__":
    main()
