// The entries that Symbol, Review and Ask have in common.

import { citation, hrefOfCited, placeLink, symbolLink } from "./citations.js";
import { h } from "./dom.js";
import { entry } from "./lists.js";
import { badge } from "./widgets.js";
import { counted } from "./words.js";

/** A call needs no word. */
const RELATIONS = {
  "code/runs": "by a framework",
  "code/registers": "registers",
  "code/references": "refers",
  "code/inherits": "inherits",
  "code/overrides": "overrides",
  "code/imports": "imports",
  "code/covers": "measured",
};
const GUESSES = {
  "code/relates": ["inferred", "It is near in meaning, and does not name this code."],
  "code/documents-uncertain": ["uncertain", "It has the name, but may mean something else by it."],
};

export function guess(word, reason) {
  return h("span", { class: "badge busy guess", title: reason }, word);
}

export function uncertainMark(isUncertain) {
  return isUncertain && guess("uncertain", "The code does not prove this.");
}

export function distanceMark(depth) {
  return badge(depth > 1 ? counted(depth, "step") : "direct");
}

export function relationOf(predicate) {
  return RELATIONS[predicate];
}

export function stepEntry({ id, depth, predicate, lines, uncertain }, ...marks) {
  const relation = relationOf(predicate);
  const all = [marks, relation && badge(relation, "plan"), uncertainMark(uncertain), depth > 0 && distanceMark(depth)];
  return entry(id, symbolLink(id), all, placeLink(id, lines));
}

/** A note's own status, such as accepted, says nothing of whether it is about this code. So a guess does not wear it. */
export function decisionEntry(decision) {
  const { title, source, predicate, status, superseded_by: successor, via } = decision;
  const name = h("a", { class: "name", href: hrefOfCited(decision) }, title || source);
  const mark = predicate in GUESSES ? guess(...GUESSES[predicate]) : status && badge(status);
  const remarks = [
    via && `Names ${via}.`,
    predicate in GUESSES && status && `Its own status: ${status}.`,
    successor && `Superseded by ${successor}.`,
  ].filter(Boolean);
  return entry(
    keyOf(decision),
    name,
    mark,
    citation(decision),
    remarks.length > 0 && h("small", {}, remarks.join(" ")),
  );
}

export function mentionEntry(mention) {
  return entry(keyOf(mention), citation(mention), null, h("code", { class: "quoted" }, mention.text));
}

export function keyOf({ source_id, source, lines }) {
  return `${source_id ?? ""}/${source}:${lines}`;
}
