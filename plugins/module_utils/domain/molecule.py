"""What molecule_create.yml and molecule_destroy.yml tell the modules about their scenario."""

from __future__ import annotations

from dataclasses import dataclass

from ..core import marks
from ..core.marks import Mark
from ..core.settings import Options
from ..core.text import clean, items

# The pipeline of a run outside CI.
LOCAL = "local"
# A test's nodes are new each time, on addresses that earlier nodes had, so no known host key could fit.
SSH_OPTIONS = ("-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null", "-o", "LogLevel=ERROR")


@dataclass(frozen=True)
class MoleculeRun:
    """The option molecule_run. It is false outside those two playbooks."""

    # The CI pipeline, such as gitlab-4711, or LOCAL.
    pipeline: str = ""
    # The default name has a hash of the job, so nobody else's cluster has it.
    default_name: str = ""
    # The nodes that this scenario's last create returned on this machine.
    node_ids: tuple[str, ...] = ()
    waits_for_ssh: bool = False
    # Where a generated key goes, unless ssh_private_key_path is set.
    key_path: str = ""
    # A hash that differs between the jobs of a pipeline, and between checkouts outside CI.
    job: str = ""
    # Whether this is `molecule test`, whose destroy is meant for no cluster but the job's own.
    is_test: bool = False

    @classmethod
    def parse(cls, options: Options) -> MoleculeRun:
        given = options.get("molecule_run")
        if not given:
            return cls()
        return cls(
            clean(given.get("pipeline")) or LOCAL,
            clean(given.get("default_name")),
            items(given.get("node_ids")),
            given.get("waits_for_ssh") is True,
            clean(given.get("key_path")),
            clean(given.get("job")),
            given.get("is_test") is True,
        )

    def __bool__(self) -> bool:
        return bool(self.pipeline)

    @property
    def maker(self) -> str:
        """The value of the mark, such as gitlab-4711.3fa85f."""
        return f"{self.pipeline}.{self.job}" if self.job else self.pipeline

    @property
    def marks(self) -> list[Mark]:
        return [Mark(marks.MOLECULE, self.maker)] if self else []


def pipeline_of(maker: str) -> str:
    return maker.partition(".")[0]
