// Where the notes, and the board, no longer match the code.

import { findingEntry } from "../board/findings.js";
import { call } from "../lib/api.js";
import { citation, commitId, hrefOfSymbol } from "../lib/citations.js";
import { fill, h } from "../lib/dom.js";
import { keyOf } from "../lib/entries.js";
import { cut, Limit } from "../lib/lists.js";
import { live } from "../lib/live.js";
import { receiptButton } from "../lib/receipts.js";
import { hrefOf } from "../lib/routes.js";
import {
  allClear,
  aside,
  badge,
  command,
  facts,
  hint,
  indexNotice,
  pageHeader,
  prose,
  section,
} from "../lib/widgets.js";
import { counted, day, number } from "../lib/words.js";

export function show(root) {
  const [board, notes] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  root.classList.add("column");
  fill(root, pageHeader("Drift", "Where the notes and the board no longer match the code."), board, notes);
  live(board, () => call("board_map"), boardDrift);
  const limit = new Limit(() => reload());
  const fetchReport = async () => ({ ...(await call("drift_report")), shown: limit.value });
  const reload = live(notes, fetchReport, (report) => notesDrift(report, limit));
}

function boardDrift({ drift, scopes }) {
  const entries = drift.map((finding) => {
    const link = h("a", { href: hrefOf("board", { select: finding.item }) }, "Show on the board");
    return findingEntry(finding, "drift", link);
  });
  const none = scopes.length
    ? allClear("No drift in what the board covers.")
    : hint("The board is empty, so there is nothing to check.");
  return section("The board", drift.length, entries.length ? entries : none);
}

function notesDrift({ findings, shown, totals, limits, notices = [], index }, limit) {
  const byCause = Map.groupBy(findings.slice(0, shown), (each) => each.commit ?? Boolean(each.culprit_time));
  const groups = [...byCause.values()].map((group) => [h("h3", {}, causeOf(group[0])), group.map(noteFinding)]);
  const isComplete = index.ready && !index.pending?.includes("history");
  const none = isComplete
    ? allClear("No note names code that is gone, or states what has changed.")
    : h("p", { class: "notice" }, "Nothing so far. What is gone shows only once git history has been read.");
  const advice =
    findings.length > 0 && hint("Edit the note, or accept the finding. `muniment drift --fix` follows renames.");
  const remarks = [
    `${counted(totals.checked, "note")} checked.${totals.accepted ? ` Accepted findings: ${number(totals.accepted)}.` : ""}`,
    totals.unstated &&
      `\`muniment drift --unstated\` adds ${counted(totals.unstated, "change")} of which no note states anything.`,
  ];
  const list = findings.length ? [groups, cut(shown, findings.length, limit)] : none;
  const footer = [...remarks.filter(Boolean), ...limits, ...notices].map(hint);
  return [indexNotice(index), section("Notes", findings.length, advice, list, footer)];
}

function causeOf({ commit, subject, culprit_time: time }) {
  if (commit) return [commitId(commit), " ", subject];
  return time ? "Not committed" : "Not found in history";
}

function noteFinding(finding) {
  const { kind, symbol, note_time: written, culprit_time: changed, suggestion } = finding;
  const name = h("code", {}, finding.reference);
  const quoted = (text) => text && h("code", {}, text);
  const dates = [written && `Written ${day(written)}`, changed && `code changed ${day(changed)}`];
  const mark = badge(kind, kind === "Missing" ? "bad" : "busy");
  return h(
    "article",
    { class: "finding", "data-key": `${keyOf(finding)} ${finding.name}` },
    h("header", {}, h("div", { class: "badges" }, mark, citation(finding)), receiptButton(finding.provenance_anchor)),
    h("p", {}, symbol ? h("a", { href: hrefOfSymbol(symbol) }, name) : name, " – ", prose(finding.detail)),
    facts([
      ["The note says", quoted(finding.says)],
      ["The code was", quoted(finding.was)],
      ["It is now", quoted(finding.now)],
      ["Perhaps now", quoted(suggestion)],
    ]),
    aside(dates.filter(Boolean).join(" · ")),
    command(finding.accept, "To accept"),
  );
}
