// Indexing's progress, what it left out, and rebuilding.

import { call } from "../lib/api.js";
import { openForm } from "../lib/dialogs.js";
import { fill, h, refill } from "../lib/dom.js";
import { sleep } from "../lib/timing.js";
import { badge, button, errorState, facts, figure, hint, loadingState, prose, section } from "../lib/widgets.js";
import { capitalised, counted } from "../lib/words.js";

const REFRESH_SECONDS = 2;
const MOST_LISTED = 500;
const MOST_EXAMPLES = 10;

export function indexPanel(signal) {
  const [state, leftOut] = [h("div", { class: "stack" }, loadingState()), h("div", { class: "stack" })];
  let listed = "";
  async function refresh() {
    try {
      const status = await call("status");
      refill(state, stateOf(status));
      // Drawing the lists again would close one that is being read.
      const { skipped, partly_read: partlyRead, not_read: notRead } = status.summary;
      const lists = JSON.stringify([skipped, partlyRead, notRead]);
      if (lists !== listed) fill(leftOut, files("Skipped", skipped), files("Partly read", partlyRead), byRule(notRead));
      listed = lists;
    } catch (error) {
      refill(state, errorState(error, refresh));
    }
  }
  async function follow() {
    while (!signal.aborted) {
      await refresh();
      await sleep(REFRESH_SECONDS);
    }
  }
  follow();
  return section("Index", null, h("div", { class: "panel" }, state, leftOut));
}

function stateOf({ folder, index, watching, summary, warnings }) {
  const pending = index.pending ?? [];
  const [word, tone] = index.problem ? ["Failed", "bad"] : index.ready ? ["Ready", "good"] : ["Indexing", "busy"];
  const problems = [index.problem, ...Object.values(summary.problems), ...warnings].filter(Boolean);
  const kinds = Object.entries(summary.readers).map(([reader, count]) =>
    badge(`${reader} ${count.toLocaleString("en")}`),
  );
  return [
    h(
      "div",
      { class: "spread" },
      h("h2", {}, h("code", {}, folder), " ", badge(word, tone)),
      button("Rebuild", rebuildForm),
    ),
    !index.ready && h("progress", { value: index.done, max: index.total || 1, "aria-label": "Indexing" }),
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
