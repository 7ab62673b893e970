// Where the notes, and the board, no longer match the code.

import { findingEntry } from "../board/findings.js";
import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { receiptButton } from "../lib/receipts.js";
import { hrefOf } from "../lib/routes.js";
import { aside, badge, button, hint, indexNotice, load, pageHeader, section } from "../lib/widgets.js";
import { cited, day } from "../lib/words.js";

export async function show(root) {
  const [board, notes] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  root.classList.add("column");
  fill(root, pageHeader("Drift", "Where the notes and the board no longer match the code."), board, notes);
  await Promise.all([load(board, boardDrift), load(notes, notesDrift)]);
}

function allClear(text) {
  return h("p", { class: "panel all-clear" }, icon("check"), text);
}

async function boardDrift() {
  const { drift, scopes } = await call("board_map");
  const entries = drift.map((finding) => {
    const link = h("a", { href: hrefOf("board", { select: finding.item }) }, "Show on the board");
    return findingEntry(finding, "drift", link);
  });
  const none = scopes.length
    ? allClear("The code matches the board.")
    : hint("The board is empty, so there is nothing to check.");
  return section("The board", drift.length, entries.length ? entries : none);
}

async function notesDrift() {
  const first = await call("drift_check");
  const list = h("div", { class: "stack" });
  const groups = new Map();
  function groupOf({ commit, subject, culprit_time }) {
    const uncommitted = culprit_time ? "Not committed" : "Not found in history";
    const cause = commit ? `${commit.slice(0, 8)} ${subject ?? ""}` : uncommitted;
    if (!groups.has(cause)) groups.set(cause, list.appendChild(h("div", { class: "stack" }, h("h3", {}, cause))));
    return groups.get(cause);
  }
  function append({ findings, cursor }) {
    for (const finding of findings) groupOf(finding).append(noteFinding(finding));
    if (!cursor) return;
    const more = button("Show more", async () => {
      const next = await call("drift_check", { cursor });
      more.remove();
      append(next);
    });
    list.append(more);
  }
  append(first);
  const total = first.totals.missing + first.totals.stale;
  const none = first.index.ready && allClear("No note names code that is gone, or states what has changed.");
  const advice = total > 0 && hint("Edit the note, or accept the finding. `muniment drift --fix` follows renames.");
  return [indexNotice(first.index), section("Notes", total, total ? list : none, advice, first.limits.map(hint))];
}

function noteFinding(finding) {
  const { kind, source, lines, symbol, note_time, culprit_time, suggestion } = finding;
  const name = h("code", {}, finding.reference);
  const note = h("a", { href: hrefOf("notes", { note: source }) }, cited(source, lines));
  const cites = kind === "Stale" ? h("a", { href: hrefOf("symbol", { q: symbol }) }, name) : name;
  const circumstances = [
    note_time && `Written ${day(note_time)}`,
    culprit_time && `code changed ${day(culprit_time)}`,
    suggestion && `perhaps now ${suggestion}`,
  ];
  return h(
    "article",
    { class: "finding" },
    h(
      "header",
      {},
      h("div", {}, badge(kind, kind === "Missing" ? "bad" : "busy"), " ", note),
      receiptButton(finding.provenance_anchor),
    ),
    h("p", {}, cites, " – ", finding.detail),
    ["says", "was", "now", "accept"].map(
      (label) => finding[label] && h("p", {}, `${label[0].toUpperCase()}${label.slice(1)}: `, h("code", {}, finding[label])),
    ),
    aside(circumstances.filter(Boolean).join(" · ")),
  );
}
