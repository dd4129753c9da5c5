"""The project's account in plain text. Each section shows its first rows, and -v shows them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...core.durations import in_words
from ...core.summary import wrapped
from ...core.text import printable, some
from ...core.wording import counted, kind_words, sentence, tally
from .parts import Document

CONCERNS = {
    "expired": "reap_clusters.yml would delete it.",
    "remnant": "It has no nodes left. Delete it with delete_cluster.yml, or mark what should stay.",
}
_CONCERNS_OF_MANY = {
    "expired": "The expiry of {} has passed. reap_clusters.yml deletes expired clusters.",
    "remnant": "No nodes are left of {}. Delete the rest with delete_cluster.yml, or mark what should stay.",
}
STATUS_WORDS = {"leftover": "leftover", "idle": "idle", "cluster": "in a cluster", "other_use": "other use"}
SHARES = ("cluster", "leftover", "idle", "other_use")
# A quota needs attention from this share of its limit.
NEARLY_FULL = 0.8
MOST_GROUPS = 10
MOST_LEFTOVERS = 8
MOST_IDLE = 5
_MAIN_TOTALS = ("servers", "cores", "ram_mb", "addresses", "load_balancers", "volumes", "gigabytes", "networks")
_UNITS = {"ram_mb": "MB of RAM", "gigabytes": "GB of volumes", "backup_gigabytes": "GB of backups"}
_SEE_ALL = "-v or report_path shows all"


class QuotaConcern(NamedTuple):
    message: str
    advice: str


def age_of(entry: Document) -> str:
    return "unknown" if entry["age_seconds"] is None else in_words(entry["age_seconds"])


def having_status(report: Document, status: str) -> list[Document]:
    return [row for row in report["account"]["resources"] if row["status"] == status]


def aligned(rows: Iterable[Sequence[str]]) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    # One very long name must not push every other row off the screen.
    widths = [min(48, max(map(len, column))) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def grouped(rows: Iterable[Document], key: Callable[[Document], Hashable]) -> list[list[Document]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())


def total_words(name: str) -> str:
    return _UNITS.get(name) or kind_words(name)


def amount_words(name: str, number: int) -> str:
    singular = "address" if name == "addresses" else name.removesuffix("s")
    return f"{number} {_UNITS[name]}" if name in _UNITS else counted(number, singular)


def limit_words(quota: Document) -> str:
    return "unknown" if quota["limit"] is None else "none" if quota["limit"] < 0 else str(quota["limit"])


def fullness(quota: Document) -> float | None:
    """None when there is no limit, or when it or the usage is unknown."""
    used, limit = quota["used"], quota["limit"]
    if used is None or limit is None or limit < 0:
        return None
    return float(used / limit if limit else used > 0)


def gives_back_words(cluster: Document, names: Sequence[str] = ()) -> str:
    """Only the totals in `names`, unless it would give back none of those."""
    if cluster["gives_back"] is None:
        return "unknown"
    freed = {name: number for name, number in cluster["gives_back"].items() if number}
    chosen = [name for name in freed if name in names] or freed
    return ", ".join(amount_words(name, freed[name]) for name in chosen) or "nothing"


def with_work_left(report: Document) -> list[Document]:
    """The clusters that have more than leftovers. A teardown would do nothing to the others."""
    if "account" not in report:
        return list(report["clusters"])
    holding = {(row["project_id"], row["cluster"]) for row in having_status(report, "cluster")}
    return [each for each in report["clusters"] if not each["remnant"] or (each["project_id"], each["key"]) in holding]


def has_several_projects(report: Document) -> bool:
    account = report["account"]
    return len({row["project_id"] for row in (*account["quotas"], *account["resources"])}) > 1


def not_checked(failure: Document) -> str:
    return f"Not checked: {failure['kind']} ({failure['provider']}): {failure['reason']}"


def account_sentence(report: Document) -> str:
    summary = report["account"]["summary"]
    return (
        f"Resources: {summary['leftover']} left over, {summary['idle']} idle, {summary['cluster']} in clusters, "
        f"{summary['other_use']} in other use."
    )


def quota_concerns(report: Document) -> Iterator[QuotaConcern]:
    """The fullest quota comes first."""
    quotas = sorted(report["account"]["quotas"], key=lambda quota: -(fullness(quota) or 0))
    for quota in (quota for quota in quotas if (fullness(quota) or 0) >= NEARLY_FULL):
        spare = (quota["leftover"] or 0) + (quota["idle"] or 0)
        yield QuotaConcern(
            f"Project {quota['project']} uses {quota['used']} of its {amount_words(quota['name'], quota['limit'])}.",
            f"Leftovers and idle resources take {spare} of them." if spare else "Free some, or ask for a higher quota.",
        )


def attention_lines(report: Document, verbose: bool) -> list[str]:
    failures = [not_checked(failure) for failure in report["not_checked"]]
    quotas = [" ".join(concern) for concern in quota_concerns(report)]
    lines = [line for texts in (failures, quotas) for line in _first([wrapped(t, "  ! ") for t in texts], verbose)]
    label = _labeller(report)
    for state, text in _CONCERNS_OF_MANY.items():
        keys = [label(cluster, cluster["key"]) for cluster in with_work_left(report) if cluster["state"] == state]
        lines += wrapped(text.format(some(keys, len(keys) if verbose else MOST_GROUPS)), "  ? ") if keys else []
    return ["", "Needs your attention", *lines] if lines else []


def leftover_lines(report: Document, verbose: bool) -> list[str]:
    leftovers, label = having_status(report, "leftover"), _labeller(report)
    blocks = []
    for rows in grouped(leftovers, lambda row: (row["project_id"], row["cluster"])):
        origin = f"From {rows[0]['cluster']}" if rows[0]["cluster"] else "From an unknown cluster"
        # What only stays for another resource's sake comes last, so that it is the first to be cut.
        rows.sort(key=lambda row: row["why"] == "needed")
        shown = rows if verbose else rows[:MOST_LEFTOVERS]
        table = aligned((kind_words(row["kind"]), _name(row, verbose), age_of(row), row["reason"]) for row in shown)
        rest = [f"      and {tally(row['kind'] for row in rows[len(shown) :])}; {_SEE_ALL}"] * (len(rows) > len(shown))
        advice = dict.fromkeys(row["advice"] for row in rows if row["advice"] and row["why"] != "needed")
        # An unproven address has a command of its own.
        commanded = (*shown, *(row for row in rows if row["why"] != "unproven"))
        commands = dict.fromkeys(row["command"] for row in commanded if row["command"])
        blocks.append(
            [
                f"  = {label(rows[0], origin)}",
                *(f"      {line}" for line in table),
                *rest,
                *(line for text in advice for line in wrapped(text, "    ")),
                # A command is not wrapped, so that it can be copied.
                *(f"    {command_title(each)} {each}" for each in sorted(commands, key=len)),
            ]
        )
    return ["", f"Left over ({len(leftovers)})", *_first(blocks, verbose)] if leftovers else []


def command_title(command: str) -> str:
    return "To remove, data included:" if " -e delete_volumes=true" in command else "To remove:"


def idle_lines(report: Document, verbose: bool) -> list[str]:
    idle, label, lines = having_status(report, "idle"), _labeller(report), []
    for rows in grouped(idle, lambda row: row["kind"]):
        rows.sort(key=lambda row: -(row["age_seconds"] or 0))
        shown, size = rows if verbose else rows[:MOST_IDLE], sum(row["gigabytes"] or 0 for row in rows)
        title = counted(len(rows), rows[0]["kind"]) + (f" of {size} GB" if size else "")
        lines.append(f"  ? {title}" + (f"; the oldest {len(shown)} ({_SEE_ALL}):" if len(shown) < len(rows) else ""))
        table = aligned((label(row, _name(row, verbose)), age_of(row), row["reason"]) for row in shown)
        lines += [f"      {line}" for line in table]
    return ["", f"Idle, and of no cluster ({len(idle)}). No playbook deletes these.", *lines] if idle else []


def gives_back_lines(report: Document, verbose: bool) -> list[str]:
    label = _labeller(report)
    clusters = sorted(with_work_left(report), key=lambda cluster: -(cluster["gives_back"] or {}).get("cores", 0))
    blocks = [
        wrapped(
            f"{label(cluster, cluster['key'])}: {gives_back_words(cluster, () if verbose else _MAIN_TOTALS)}."
            + (f" {sentence(cluster['gives_back_note'])}" if cluster["gives_back_note"] else ""),
            "  ",
        )
        for cluster in clusters
        if cluster["gives_back"] != {}  # a provider such as Cloud DNS has no totals
    ]
    return ["", "A teardown with the default settings would give back", *_first(blocks, verbose)] if blocks else []


def quota_lines(report: Document, verbose: bool) -> list[str]:
    label, blocks = _labeller(report), []
    places = grouped(report["account"]["quotas"], lambda quota: (quota["project_id"], quota["provider"]))
    providers = {quotas[0]["provider"] for quotas in places}
    for quotas in places:
        used = [quota for quota in quotas if verbose or quota["used"] != 0]
        title = label(quotas[0], f"Totals on {quotas[0]['provider']}" if len(providers) > 1 else "Totals")
        table = aligned([("", "USED", "LIMIT", "CLUSTERS", "LEFT OVER", "IDLE", "OTHER USE"), *map(_quota_row, used)])
        blocks += [["", title, *(f"  {line}" for line in table)]] if used else []
    return _first(blocks, verbose, most=3)


def _quota_row(quota: Document) -> Sequence[str]:
    numbers = ["unknown" if quota[name] is None else str(quota[name]) for name in ("used", *SHARES)]
    return total_words(quota["name"]), numbers[0], limit_words(quota), *numbers[1:]


def _name(row: Document, with_id: bool) -> str:
    return str(f"{row['name']} ({row['id']})" if with_id and row["name"] != row["id"] else row["name"])


def _labeller(report: Document) -> Callable[[Document, str], str]:
    several = has_several_projects(report)
    return lambda row, text: f"{text} in project {row['project']}" if several else text


def _first(blocks: Sequence[Sequence[str]], verbose: bool, most: int = MOST_GROUPS) -> list[str]:
    shown = blocks if verbose else blocks[:most]
    rest = [f"  and {len(blocks) - len(shown)} more; {_SEE_ALL}"] * (len(blocks) > len(shown))
    return [*(line for block in shown for line in block), *rest]
