// One symbol: what a change to it can reach, the tests and decisions that bear on it, and its history.

import { call } from "../lib/api.js";
import { citation, commitId, hrefOfSymbol, placeLink, symbolLink } from "../lib/citations.js";
import { fill, h } from "../lib/dom.js";
import { decisionEntry, distanceMark, keyOf, mentionEntry, stepEntry, uncertainMark } from "../lib/entries.js";
import { find, matchList } from "../lib/finder.js";
import { idParts } from "../lib/ids.js";
import { cut, entry, Limit, listing } from "../lib/lists.js";
import { live } from "../lib/live.js";
import { receiptButton } from "../lib/receipts.js";
import { go, replace } from "../lib/routes.js";
import { badge, emptyState, figure, hint, indexNotice, pageHeader, searchForm, section } from "../lib/widgets.js";
import { capitalised, counted, day } from "../lib/words.js";
import { RadiusPicture } from "../pictures/radius.js";

export function show(root, { q: query = "" }) {
  return query.startsWith("sym://") ? showSymbol(root, query) : showMatches(root, query);
}

function search(query) {
  return searchForm("Find a symbol", query, "Find", (q) => go("symbol", { q }));
}

function showMatches(root, query) {
  const header = pageHeader("Symbol", "Who calls it, which tests reach it, and which decisions govern it.");
  const results = h("div", { class: "stack" });
  fill(root, h("div", { class: "column" }, header, search(query), results));
  const example = "Name a function, class, file or route, or part of one, such as `Client.send`.";
  if (!query) return fill(results, emptyState("symbol", "What are you about to change?", example));
  const limit = new Limit(() => reload(), 20);
  let isFirst = true;
  const reload = live(results, () => find(query, ["symbols", "files", "routes"], limit.value), draw);

  function draw(found) {
    const exact = found.groups.flatMap(({ items }) => items).filter(({ partial }) => !partial);
    if (isFirst && exact.length === 1 && root.isConnected) replace("symbol", { q: exact[0].id });
    isFirst = false;
    return h(
      "div",
      { class: "panel matches" },
      matchList(query, found, limit, (_, { id }) => hrefOfSymbol(id)),
    );
  }
}

function showSymbol(root, id) {
  const { name, kind } = idParts(id);
  const picture = new RadiusPicture();
  const [details, history, overlay] = [h("div", { class: "stack" }), h("div"), h("div", { class: "overlay" })];
  const heading = h("h2", {}, name, " ", badge(kind));
  const key = hint("Dashed is uncertain. Dotted is a use that is no call. Green is a test.");
  const stage = h("div", { class: "stage" }, overlay);
  const inspector = h("aside", { class: "inspector", "aria-label": "Details", tabindex: -1 }, heading, details);
  root.classList.add("workspace");
  fill(root, h("header", { class: "toolbar" }, h("h1", {}, "Impact"), key, search(name)), stage, inspector);
  const limit = new Limit(() => reload());
  const reload = live(details, fetchSymbol, draw);

  async function fetchSymbol() {
    try {
      return await call("browse_symbol", { id, limit: limit.value });
    } catch (error) {
      if (!error.isUnanswered) picture.element.hidden = true;
      throw error;
    } finally {
      // A symbol that is gone still has a past. History is slower, so it waits for the rest.
      if (!history.parentNode) showTimeline(inspector.appendChild(history), id);
    }
  }

  function draw(symbol) {
    if (!picture.element.parentNode) stage.prepend(picture.element);
    picture.draw(symbol);
    fill(overlay, indexNotice(symbol.index));
    return [about(symbol), lists(symbol, limit)];
  }
}

function about({ id, lines, signature, doc, callers, tests, decisions, unresolved, limits, notices = [] }) {
  const figures = [figure(callers.total, "caller"), figure(tests.total, "test"), figure(decisions.total, "decision")];
  return [
    placeLink(id, lines),
    signature && h("code", { class: "signature" }, signature),
    doc && h("blockquote", { title: doc }, doc),
    h("div", { class: "figures" }, figures),
    unresolved > 0 && hint(`${counted(unresolved, "call")} of this name could not be traced, so there may be more.`),
    [...limits, ...notices].map(hint),
  ];
}

function lists(symbol, limit) {
  const list = (title, name, draw, options) => listing(title, symbol[name], draw, { limit, ...options });
  const mayBeRun = symbol.entry_points.total || symbol.users.total || symbol.mentions.total || symbol.unresolved;
  const noCallers = mayBeRun
    ? "No call of it was traced, but it is used in other ways."
    : "Nothing in the vault calls it.";
  const unlikely = symbol.more_tests ? "Tests that are unlikely to run it are left out." : null;
  const caller = (step) => withVia(stepEntry(step), step);
  return [
    list("Callers", "callers", caller, { whenEmpty: noCallers }),
    list("Entry points", "entry_points", (each) => entryPoint(each, symbol.id)),
    list("Other uses", "users", caller),
    list("Tests", "tests", stepEntry, { whenEmpty: unlikely ?? "No test is known to reach it.", about: unlikely }),
    list("Decisions", "decisions", decisionEntry, { whenEmpty: "No note is known to govern it." }),
    list("Mentions", "mentions", mentionEntry, { about: "These lines hold the name, and may or may not mean this." }),
    list("Calls", "callees", (step) => stepEntry({ ...step, depth: 0 })),
    list("Imported by", "importers", (step) => withVia(stepEntry({ ...step, predicate: null }), step)),
  ];
}

function withVia(element, { depth, via }) {
  if (depth > 1 && via) element.append(h("small", {}, "through ", symbolLink(via)));
  return element;
}

function entryPoint(point, target) {
  const { kind, name, id, depth, uncertain } = point;
  const marks = [badge(kind, "plan"), uncertainMark(uncertain), depth > 0 && distanceMark(depth)];
  const runs = id !== target && h("small", {}, "runs ", symbolLink(id));
  return entry(`${name} ${id} ${keyOf(point)}`, h("span", { class: "name" }, name), marks, citation(point), runs);
}

function showTimeline(element, target) {
  const limit = new Limit(() => reload(), 10);
  const reload = live(element, () => pastOf(target, limit.value), draw);

  function draw({ events, limits, total }) {
    const timeline = h("div", { class: "timeline" }, events.map(pastEvent));
    return section("Timeline", total, timeline, cut(events.length, total, limit), limits.map(hint));
  }
}

/** The newest events first. */
async function pastOf(target, count) {
  let [page, events] = [{}, []];
  do {
    page = await call("code_history", { target, cursor: page.cursor });
    events = [...events, ...page.events.toReversed()];
  } while (page.cursor && events.length < count);
  return { events: events.slice(0, count), limits: page.limits, total: page.total };
}

function pastEvent({ change, subject, detail, timestamp, commit, provenance_anchor: anchor, successor }) {
  const what = h("p", {}, h("b", {}, capitalised(change)), detail && ` (${detail})`, " ", subject);
  const when = h("small", {}, day(timestamp), commit && [" · ", commitId(commit)]);
  const now = successor && h("small", {}, "now ", symbolLink(successor));
  return h("div", { class: "entry" }, what, now, h("div", { class: "spread" }, when, receiptButton(anchor)));
}
