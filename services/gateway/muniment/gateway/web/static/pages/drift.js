// Where the notes, and the board, no longer match the code.

import { findingEntry } from "../board/findings.js";
import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { receiptButton } from "../lib/receipts.js";
import { hrefOf } from "../lib/routes.js";
import { badge, button, hint, indexNotice, load, pageHeader, section } from "../lib/widgets.js";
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
  const none = scopes.length ? allClear("The code matches the board.") : hint("The board is empty, so there is nothing to check.");
  return section("The board", drift.length, entries.length ? entries : none);
}

async function notesDrift() {
  const first = await call("drift_check");
  const list = h("div", { class: "stack" });
  function append({ findings, cursor }) {
    list.append(...findings.map(noteFinding));
    if (!cursor) return;
    const more = button("Show more", async () => {
      const next = await call("drift_check", { cursor });
      more.remove();
      append(next);
    });
    list.append(more);
  }
  append(first);
  const total = first.total ?? first.findings.length;
  return [indexNotice(first.index), section("Notes", total, total ? list : allClear("No note cites code that has changed or gone."))];
}

function noteFinding({ kind, source, lines, reference, symbol, note_time, culprit_time, provenance_anchor }) {
  const isMissing = kind === "Missing";
  const cites = isMissing || !symbol ? h("code", {}, reference) : h("a", { href: hrefOf("symbol", { q: symbol }) }, h("code", {}, reference));
  const when = culprit_time ? ` on ${day(culprit_time)}` : "";
  return h(
    "article",
    { class: "finding" },
    h("header", {}, badge(kind, isMissing ? "bad" : "busy"), receiptButton(provenance_anchor)),
    h("p", {}, h("a", { href: hrefOf("notes", { note: source }) }, cited(source, lines)), " cites ", cites, `, which ${isMissing ? "was removed" : "changed"}${when}.`),
    note_time && hint(`The note was written on ${day(note_time)}.`),
  );
}
