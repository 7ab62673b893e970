// Indexing's progress, what it left out, and rebuilding.

import { call } from "../lib/api.js";
import { openForm } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { CONDITION_TONES, live, vault } from "../lib/live.js";
import { badge, button, facts, figure, hint, prose, section } from "../lib/widgets.js";
import { capitalised, counted, number } from "../lib/words.js";

const MOST_LISTED = 500;
const MOST_EXAMPLES = 10;

export function indexPanel() {
  const panel = h("div", { class: "panel" });
  live(panel, async () => ({ ...(await call("status")), condition: vault.condition }), statusOf);
  return section("Index", null, panel);
}

function statusOf(status) {
  const { skipped, partly_read: partlyRead, not_read: notRead } = status.summary;
  return [stateOf(status), files("Skipped", skipped), files("Partly read", partlyRead), byRule(notRead)];
}

function stateOf({ folder, index, condition, watching, summary, warnings }) {
  const pending = index.pending ?? [];
  const problems = [index.problem, ...Object.values(summary.problems), ...warnings].filter(Boolean);
  const kinds = Object.entries(summary.readers).map(([reader, count]) => badge(`${reader} ${number(count)}`));
  return [
    h(
      "div",
      { class: "spread" },
      h("h2", {}, h("code", {}, folder), " ", badge(condition.summary, CONDITION_TONES[condition.state])),
      button("Rebuild", rebuildForm),
    ),
    condition.total > 0 &&
      h("progress", { value: condition.done, max: condition.total, "aria-label": condition.summary }),
    h(
      "div",
      { class: "figures" },
      figure(summary.files, "file"),
      figure(summary.notes, "note"),
      figure(summary.symbols, "symbol"),
    ),
    facts([
      ["Still to do", pending.length ? capitalised(pending.join(", ")) : "Nothing"],
      ["Watching", watching ? "Yes: a saved file is indexed at once" : "No"],
      ["Kinds of file", h("div", { class: "badges" }, kinds)],
    ]),
    problems.map((problem) => h("p", { class: "notice" }, prose(problem))),
  ];
}

function byRule(groups) {
  if (!groups.length) return null;
  const rows = groups.map(({ files, folders, reason, suffixes, paths }) => {
    const counts = [files && counted(files, "file"), folders && counted(folders, "folder")].filter(Boolean);
    const examples = Object.keys(Object.keys(paths).length ? paths : suffixes).slice(0, MOST_EXAMPLES);
    return h("p", {}, `${counts.join(" and ")}: ${reason} `, h("small", {}, examples.join(", ")));
  });
  return h("details", {}, h("summary", {}, "Not read"), rows, hint("`muniment status` says how to have them read."));
}

function files(title, entries) {
  if (!entries.length) return null;
  const rows = entries
    .slice(0, MOST_LISTED)
    .map(({ path, reason }) => h("p", {}, h("code", {}, path), h("small", {}, ` ${reason}`)));
  const rest = entries.length > MOST_LISTED && hint("`muniment status` lists the rest.");
  const summary = h("summary", {}, `${title}: ${counted(entries.length, "file")}`);
  return h("details", {}, summary, h("div", { class: "scrolling", tabindex: 0 }, rows, rest));
}

function rebuildForm() {
  const effect = hint(
    "Every file is read, linked and embedded again, as by `muniment store rebuild`. Answers go on meanwhile. " +
      "Your files and the signed log stay as they are.",
  );
  openForm("Rebuild the index", "Rebuild", effect, () => call("vault_rebuild"));
}
