// One approved decision, or any other fact: what it says, the code that it names, and what became of it.

import { call } from "../lib/api.js";
import { spelledOut } from "../lib/characters.js";
import { h } from "../lib/dom.js";
import { stepEntry } from "../lib/entries.js";
import { entry, listing } from "../lib/lists.js";
import { live } from "../lib/live.js";
import { receiptButton } from "../lib/receipts.js";
import { hrefOf } from "../lib/routes.js";
import { badge, command, facts } from "../lib/widgets.js";
import { capitalised } from "../lib/words.js";
import { origin } from "./memory.js";

export function show(root, { id }) {
  root.classList.add("column");
  live(root, () => Promise.all([call("browse_fact", { id }), call("memory_related", { name: id })]), draw);
}

function draw([{ line, event, symbols }, related]) {
  const { title, ...fields } = event.payload ?? { text: line.text };
  const heading = h("div", {}, h("h1", {}, spelledOut(title ?? line.subject)), origin(line));
  const pairs = Object.entries({ about: line.subject, ...fields }).map(([name, value]) => [
    capitalised(name),
    words(value),
  ]);
  const others = related.filter(({ id }) => id !== line.id);
  const panel = (...content) => content[0] && h("div", { class: "panel" }, content);
  return [
    h(
      "header",
      { class: "page-header" },
      heading,
      h("div", { class: "badges" }, standing(line), receiptButton(event.provenance_anchor)),
    ),
    panel(facts(pairs)),
    panel(listing("Code that it names", { items: symbols, total: symbols.length }, stepEntry)),
    panel(listing("History", { items: others, total: others.length }, relatedEntry)),
    line.is_in_conflict && command(`muniment memory resolve ${line.id}`, "To keep this one"),
    line.is_current && command(`muniment memory revert ${line.id}`, "To withdraw it"),
  ];
}

function standing({ status, is_current: isCurrent, is_in_conflict: isInConflict, superseded_by: successors }) {
  if (isInConflict) return badge("In conflict", "bad");
  if (isCurrent) return badge("Approved", "good");
  return badge(
    successors.length ? "Superseded" : status === "active" ? "No longer a fact" : capitalised(status),
    "busy",
  );
}

function words(value) {
  if ((value ?? "") === "") return null;
  const text = (each) => (typeof each === "string" ? each : JSON.stringify(each));
  return h("p", { class: "statement" }, spelledOut([value].flat().map(text).join("\n")));
}

/** The owner's approval or rejection has no subject, and no page of its own. */
function relatedEntry(line) {
  const kind = capitalised(line.type.replace(/^event\./, "").replace(".", " "));
  const name = h(
    line.subject ? "a" : "span",
    { class: "name", href: line.subject && hrefOf("decision", { id: line.id }) },
    kind,
  );
  const text = line.text && h("p", { class: "statement" }, spelledOut(line.text));
  return entry(line.id, name, line.subject && standing(line), text, origin(line));
}
