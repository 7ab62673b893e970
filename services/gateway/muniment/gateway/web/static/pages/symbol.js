// One symbol: what a change to it can reach, the tests and decisions that bear on it, and its history.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { receiptButton } from "../lib/receipts.js";
import { go, hrefOf } from "../lib/routes.js";
import {
  aside,
  badge,
  emptyState,
  errorState,
  figure,
  folded,
  hint,
  indexNotice,
  load,
  pageHeader,
  searchForm,
  section,
} from "../lib/widgets.js";
import { capitalised, cited, counted, day, symbolParts } from "../lib/words.js";
import { radiusPicture } from "../pictures/radius.js";

const MOST_PAGES = 6;
const LISTS = ["callers", "callees", "tests", "decisions"];

export async function show(root, { q: query }) {
  if (query) return load(root, (again) => lookUp(query).catch((error) => chooser(query, errorState(error, again))));
  const example = "Name a function, class or file, such as `Client.send`.";
  return fill(root, chooser("", emptyState("symbol", "What are you about to change?", example)));
}

async function lookUp(query) {
  const found = query.startsWith("sym://") ? [] : await call("code_find_symbol", { name: query });
  if (found[0]?.partial) return chooser(query, section("No such name. These have its words", found.length, found.map(choice)));
  if (found.length > 1) return chooser(query, section("Symbols with that name", found.length, found.map(choice)));
  const impact = await wholeImpact(found[0]?.id ?? query);
  return impact.span ? workspace(impact) : chooser(query, nothingFound(query, impact));
}

function search(query) {
  return searchForm("Find a symbol", query, "Find", (q) => go("symbol", { q }));
}

function chooser(query, ...content) {
  const header = pageHeader("Symbol", "Who calls it, which tests reach it, and which decisions govern it.");
  return h("div", { class: "column" }, header, search(query), content);
}

function choice({ id, source, lines, kind }) {
  const link = h("a", { href: hrefOf("symbol", { q: id }) }, symbolParts(id).name);
  return h("div", { class: "panel spread" }, h("div", {}, link, " ", badge(kind)), h("code", {}, cited(source, lines)));
}

function nothingFound(query, { suggestions = [], index }) {
  const links = suggestions.map((name) => h("a", { href: hrefOf("symbol", { q: name }) }, name));
  const advice = links.length ? "Perhaps one of these:" : "Names are matched exactly. Try Ask to search by meaning.";
  return [indexNotice(index), emptyState("symbol", `Nothing is named ${query}`, advice, links)];
}

/** An answer is sized for an agent. A picture has room for several. */
async function wholeImpact(target) {
  const impact = await call("code_impact", { target });
  for (let page = 1; impact.cursor && page < MOST_PAGES; page++) {
    const next = await call("code_impact", { target, cursor: impact.cursor });
    for (const list of LISTS) impact[list].push(...next[list]);
    impact.cursor = next.cursor;
  }
  return impact;
}

function workspace(impact) {
  const { name, path, kind } = symbolParts(impact.target);
  const { totals, unresolved } = impact;
  const history = h("div", { class: "timeline" });
  load(history, async () => timeline(await call("code_history", { target: impact.target })));
  const inspector = h(
    "aside",
    { class: "inspector", "aria-label": "Details" },
    h("h2", {}, name, " ", badge(kind)),
    aside(cited(path, impact.span)),
    h(
      "div",
      { class: "figures" },
      ["callers", "tests", "decisions"].map((list) => figure(totals[list], list.slice(0, -1))),
    ),
    unresolved > 0 && hint(`${counted(unresolved, "call")} of this name could not be traced, so there may be more.`),
    folded("Tests", totals.tests, impact.tests.map(symbolRow), "No test reaches it."),
    folded("Decisions", totals.decisions, impact.decisions.map(decision), "No note mentions it."),
    section("Timeline", null, history),
    folded("Callers", totals.callers, impact.callers.map(symbolRow), "Nothing in the vault calls it."),
  );
  const key = hint("Dashed is uncertain. Green is a test.");
  return h(
    "div",
    { class: "workspace" },
    h("header", { class: "toolbar" }, h("h1", {}, "Impact"), key, search(name)),
    h("div", { class: "stage" }, radiusPicture(impact), h("div", { class: "overlay" }, indexNotice(impact.index))),
    inspector,
  );
}

function symbolRow({ id }) {
  const { name, path } = symbolParts(id);
  return h("a", { class: "row", href: hrefOf("symbol", { q: id }), title: `${name}\n${path}` }, h("span", {}, name));
}

function decision({ title, source, lines, predicate, status }) {
  const isInferred = predicate !== "code/documents";
  const link = h("a", { href: hrefOf("notes", { note: source }) }, title || source);
  const heading = h("div", { class: "spread" }, link, status ? badge(status) : isInferred && badge("inferred"));
  return h("div", { class: "entry" }, heading, h("small", {}, cited(source, lines)));
}

function timeline({ events, limits, total }) {
  const entries = events.toReversed().map((event) => {
    const when = h("small", {}, day(event.timestamp), event.commit && ` · ${event.commit.slice(0, 8)}`);
    const what = h("p", {}, h("b", {}, capitalised(event.change)), " ", event.subject ?? event.detail);
    return h(
      "div",
      { class: "entry" },
      what,
      h("div", { class: "spread" }, when, receiptButton(event.provenance_anchor)),
    );
  });
  const isCut = total > events.length;
  return [
    entries,
    isCut && hint(`The newest ${events.length} of ${total}. See \`muniment history\`.`),
    limits.map(hint),
  ];
}
