"""Checks that each mutation's edit still matches the code, because `make test` does not run `make mutations`."""

from tests.mutations.rules import MUTATIONS
from tests.support.environment import ROOT


def test_each_mutation_finds_the_code_that_it_breaks():
    edits = [edit for mutation in MUTATIONS for edit in mutation.edits]
    folder = ROOT / "plugins/module_utils"

    assert [edit for edit in edits if (folder / edit.path).read_text().count(edit.old) != 1] == []
