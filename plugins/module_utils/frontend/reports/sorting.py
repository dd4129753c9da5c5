"""Tables that a reader can sort and filter. The script makes the controls, so a page without it has no dead ones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .markup import Markup, table, tag

SCRIPT = """
const collator = new Intl.Collator("en", { numeric: true });
const make = (name, properties, ...children) => {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
};
// A cell's first part is its value. What follows, such as an id, is only detail.
const valueOf = (cell) => cell.firstChild ? cell.firstChild.textContent : "";
const textOf = (row) => [...row.cells].flatMap((cell) => [...cell.childNodes]).map((n) => n.textContent).join(" ");
const keyOf = (cell) => {
  const numbered = cell.querySelector("[data-sort]");
  return numbered ? numbered.dataset.sort : valueOf(cell);
};

for (const card of document.querySelectorAll(".sortable")) {
  const body = card.querySelector("tbody");
  const headings = [...card.querySelectorAll("th")];
  const rows = [...body.rows].map((row) => ({ row, text: textOf(row).toLowerCase() }));
  const search = make("input", { type: "search" });
  const shown = make("output", {});
  const filters = make("div", { className: "filters" }, make("label", {}, "Filter", search));
  const menus = [];

  const filter = () => {
    const wanted = search.value.toLowerCase().split(/\\s+/);
    for (const { row, text } of rows) {
      const chosen = menus.every(({ menu, column, values }) =>
        !menu.selectedIndex || values[menu.selectedIndex - 1] === valueOf(row.cells[column]));
      row.hidden = !(chosen && wanted.every((word) => text.includes(word)));
    }
    shown.value = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} rows`;
  };

  const sort = (heading, column) => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = [...body.rows].map((row) => [keyOf(row.cells[column]), row]);
    // An empty or unknown value comes last in both directions.
    keyed.sort(([a], [b]) => !a - !b || sign * collator.compare(a, b));
    body.replaceChildren();
    for (const [, row] of keyed) body.append(row);
  };

  headings.forEach((heading, column) => {
    const title = heading.textContent;
    heading.replaceChildren(make("button", { type: "button", onclick: () => sort(heading, column) }, title));
    if (!card.dataset.choices.split(",").includes(title)) return;
    const values = [...new Set(rows.map(({ row }) => valueOf(row.cells[column])))].sort(collator.compare);
    if (values.length < 2) return;
    const menu = make("select", {}, ...["all", ...values].map((value) => new Option(value || "none")));
    menus.push({ menu, column, values });
    filters.append(make("label", {}, title, menu));
  });
  filters.append(shown);
  filters.addEventListener("input", filter);
  card.prepend(filters);
  filter();
}
"""


def sortable_table(headings: Sequence[str], rows: Iterable[Sequence[object]], choices: Sequence[str]) -> Markup:
    """The columns whose headings are in `choices` also get a menu of their values."""
    return tag("div.card.sortable", table(headings, rows), **{"data-choices": ",".join(choices)})


def number(value: int | None, text: object = None) -> Markup:
    """A cell that is sorted by `value`, which is not negative, and shows `text` or else the value."""
    shown = text if text is not None else "unknown" if value is None else value
    return tag("span", shown, **{"data-sort": "" if value is None else str(int(value))})
