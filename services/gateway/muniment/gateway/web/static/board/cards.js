// How a scope's card and a bundle of connections look, given the state of the board.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { counted } from "../lib/words.js";

export const TONES = { errors: "bad", drift: "bad", pending: "busy", notes: "", uninstructed: "" };

/** Flags for a group of items that one card or arrow stands for. */
export function stateOf(model, items) {
  const lists = new Set(items.flatMap((item) => model.findings(item.id).map((finding) => finding.list)));
  return {
    proposed: items.every((item) => item.status === "proposed"),
    building: items.some((item) => item.building),
    drifted: lists.has("drift") || lists.has("errors"),
    pending: lists.has("pending"),
  };
}

export function cardState(model, card) {
  const scope = model.scopes.get(card.id);
  const state = stateOf(model, card.is_outside ? [scope] : model.subtree(scope));
  return { ...state, proposed: scope.status === "proposed", outside: card.is_outside };
}

/** An arrow for each dependency in the code that the board lacks, where both its ends have a card. */
export function undeclaredArrows(model) {
  const shown = new Set(model.level.cards.map((card) => card.id));
  const cardOf = (id) => model.trail(id).findLast((scope) => shown.has(scope.id))?.id;
  return model.map.drift
    .filter((finding) => finding.target)
    .map(({ item, target }) => ({ from: cardOf(item), to: cardOf(target), connections: [], culprit: item }))
    .filter(({ from, to }) => from && to && from !== to);
}

export function cardContent(model, scope, state) {
  const inside = model.subtree(scope).slice(1);
  const planned = inside.filter((each) => each.status === "proposed").length;
  const template = model.map.templates.find((each) => each.id === scope.template);
  const place = scope.path ?? template?.label ?? scope.template;
  const parts = inside.length > 0 && h("span", { class: "parts" }, inside.length, icon("enter"));
  const summary = planned && !state.proposed ? `${planned} proposed inside` : scope.description;
  return [
    h("span", { class: "title" }, icon(scope.template), h("b", {}, scope.name), parts),
    h("span", { class: "path" }, h("bdi", {}, place)),
    h("span", { class: "summary" }, summary || (scope.files ? counted(scope.files, "file") : "")),
    flag(state),
  ];
}

function flag({ building, drifted, pending, proposed }) {
  const word = building ? "Building" : drifted ? "Drift" : pending ? "Pending" : proposed ? "Proposed" : null;
  return word && h("span", { class: `flag ${word.toLowerCase()}` }, word);
}
