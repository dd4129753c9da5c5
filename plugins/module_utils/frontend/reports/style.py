"""The pages' style sheet. It is Python because Ansible ships only Python with a module."""

from __future__ import annotations

STYLE = """
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1c2430; --faint: #5b6675; --line: #d5dae1;
  --green: #17703f; --blue: #1d5fb8; --teal: #0b6f7a; --amber: #915700; --red: #b7261e; --tone: var(--faint); }
@media screen and (prefers-color-scheme: dark) { :root { --page: #12161c; --card: #1b212a; --ink: #e5e9ef;
  --faint: #9aa6b5; --line: #39434f; --green: #5fd08d; --blue: #82b4f8; --teal: #5ccbd6;
  --amber: #edb455; --red: #ff8c84; } }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif; }
main { max-width: 1180px; margin: 0 auto; padding: 20px 16px 48px; overflow-wrap: anywhere; }
h1 { margin: 2px 0; font-size: 24px; } h2 { margin: 22px 0 8px; font-size: 16px; } p { margin: 4px 0; }
small, .faint { color: var(--faint); } small { display: block; font-size: 12px; }
code { font: 12px ui-monospace, monospace; }
.active { --tone: var(--green); } .preview, .retained, .due { --tone: var(--blue); } .done { --tone: var(--ink); }
.released, .protected { --tone: var(--teal); } .stranger, .left { --tone: var(--faint); }
.unproven, .remnant, .expired, .warning, .blocked, .card .chip { --tone: var(--amber); }
.bad, .deleted, .reaped, .failed, .incomplete, .refused, .card :is(.lost, .failed) { --tone: var(--red); }
h2[class] { color: var(--tone); } .alarm { color: var(--red); font-weight: 600; } .advice { font-weight: 600; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 18px; margin: 10px 0 0; }
dt { color: var(--faint); } dd { margin: 0; } dd code { display: inline-block; margin-right: 6px; }
.panel { background: var(--card); border: 1px solid var(--line); border-left: 4px solid var(--tone); border-radius: 8px;
  margin-top: 6px; } table.rows { table-layout: fixed; min-width: 0; } .rows td:first-child { width: 17%; }
.rows span { display: inline-block; } .rows td:last-child { width: 43%; } .rows tr:first-child td { border-top: 0; }
.signature div { display: flex; gap: 28px; margin-top: 44px; }
.signature span { flex: 1; border-top: 1px solid var(--ink); color: var(--faint); font-size: 12px; }
header, .card, details, .count { background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
header { border-left: 6px solid var(--tone); padding: 14px 18px; } header b { color: var(--tone); }
.counts { display: flex; flex-wrap: wrap; gap: 8px; margin-top: 10px; }
.count { flex: 1 1 110px; padding: 6px 14px; color: var(--faint); }
.count b { display: block; font-size: 22px; color: var(--tone); } .count.none b { color: var(--faint); opacity: .6; }
.card { margin: 0; padding: 4px 14px; list-style: none; } .card > li { padding: 8px 0; }
.card > li + li { border-top: 1px solid var(--line); }
.chip { border: 1px solid; border-radius: 10px; padding: 0 8px; color: var(--tone); font-size: 12px; font-weight: 600;
  white-space: nowrap; margin-right: 6px; }
details { margin: 6px 0; } details details { margin: 6px 12px; } summary { padding: 8px 14px; cursor: pointer; }
details > :is(h2, p, .card, .holds) { margin: 8px 12px; }
.scrolls { overflow-x: auto; } table { width: 100%; min-width: 640px; border-collapse: collapse; }
.resources { table-layout: fixed; } .resources th:first-child { width: 15%; }
th, td { padding: 6px 14px; text-align: left; vertical-align: top; border-top: 1px solid var(--line); }
th { color: var(--faint); font-size: 12px; white-space: nowrap; } .plain td:not(:first-child) { overflow-wrap: normal; }
.leftover, .idle { --tone: var(--amber); } .other_use, .cluster { --tone: var(--faint); }
.card td .chip:is(.active, .cluster) { --tone: var(--green); } .card td .chip.other_use { --tone: var(--faint); }
.filters { display: flex; flex-wrap: wrap; gap: 6px 16px; align-items: center; padding: 8px 14px; color: var(--faint); }
.filters :is(input, select) { font: inherit; max-width: 220px; margin-left: 6px; }
th button { all: unset; cursor: pointer; } th button:focus-visible { outline: 2px solid var(--blue); }
th button::after { content: " \\2195"; } th[aria-sort] { color: var(--ink); }
th[aria-sort=ascending] button::after { content: " \\2191"; }
th[aria-sort=descending] button::after { content: " \\2193"; }
.sortable :is(th, td) { padding: 6px 8px; } .sortable td:first-child { min-width: 170px; }
.sortable td > span[data-sort], .sortable td > .whole { white-space: nowrap; } meter { width: 90px; margin-right: 8px; }
.command { display: block; margin-top: 2px; user-select: all; }
.holds { overflow-x: auto; background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: 10px; }
.holds ul { list-style: none; margin: 0; padding: 0; } .holds li { display: flex; align-items: flex-start; }
.node { flex: none; width: 210px; margin: 4px 0; padding: 4px 10px; border: 1px solid var(--line); font-size: 13px;
  border-left: 4px solid var(--tone); border-radius: 6px; } .node.stranger { border-style: dashed dashed dashed solid; }
.holds li ul { margin-left: 14px; position: relative; } .holds li li { padding-left: 22px; position: relative; }
.holds li ul::before, .holds li li::before { content: ""; position: absolute; top: 26px; left: 0; width: 20px;
  border-top: 1px solid var(--faint); } .holds li ul::before { left: -14px; }
.holds li li::after { content: ""; position: absolute; left: 0; top: 0; bottom: 0;
  border-left: 1px solid var(--faint); }
.holds li li:first-child::after { top: 26px; } .holds li li:last-child::after { bottom: calc(100% - 27px); }
.holds li li > .node { position: relative; } .holds li li > .node::before { content: ""; position: absolute;
  left: -11px; top: 17px; border: 4.5px solid transparent; border-left: 7px solid var(--faint); }
@page { margin: 14mm; @bottom-right { content: "Page " counter(page) " of " counter(pages); font: 9px sans-serif; } }
@media print { :root { color-scheme: light; --page: #fff; } body { font-size: 10px; } main { padding: 0; }
  h1 { font-size: 18px; } h2 { font-size: 13px; margin: 14px 0 4px; } small, code, th, .chip, .node { font-size: 9px; }
  th, td { padding: 3px 8px; } table { min-width: 0; } .scrolls, .holds { overflow: visible; } .node { width: 130px; }
  .filters :is(input, select) { border: 0; }
  .card > li { padding: 3px 0; } .signature div { margin-top: 30px; } .resources { font-size: 9px; }
  tr, .card > li, .node, .signature, header { break-inside: avoid; } h2, summary, h2 + p { break-after: avoid; }
  details { border: 0; } details::details-content { content-visibility: visible; } summary { list-style: none; } }
"""
