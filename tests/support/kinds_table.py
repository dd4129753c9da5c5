"""Reads the table of kinds by maker in docs/kinds.md."""

from __future__ import annotations

from tests.support.environment import ROOT


def kinds_table() -> dict[str, dict[str, str]]:
    """Each kind's cells, by column."""
    text = (ROOT / "docs/kinds.md").read_text()
    lines = text[text.index("| kind | clusterops") :].partition("\n\n")[0].splitlines()
    (_, *columns), _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines)
    return {kind: dict(zip(columns, cells, strict=True)) for kind, *cells in rows}


def kinds_of(maker: str) -> set[str]:
    return {kind for kind, cells in kinds_table().items() if cells[maker] == "x"}
