// Find symbols, files, routes and notes by part of a name: the search box of every page, and its matches.

import { call } from "./api.js";
import { hrefOfFile, hrefOfSymbol } from "./citations.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { idParts, placeOf, spanOf } from "./ids.js";
import { Limit } from "./lists.js";
import { live } from "./live.js";
import { hrefOf } from "./routes.js";
import { aside, badge, button, indexNotice, section } from "./widgets.js";
import { capitalised } from "./words.js";

const LONGEST_TEXT = 200;
const ICONS = { symbols: "symbol", files: "file", routes: "connect", notes: "notes" };
const PROMPT = "Find a symbol, file, route or note";

/** The button in the frame. Ctrl-K opens the box too, and so does `/` on a page that has no use for that key. */
export function finderButton() {
  const keys = navigator.platform.startsWith("Mac") ? "⌘K" : "Ctrl K";
  const attributes = { class: "finder-button", title: `Search (${keys})`, "aria-label": "Search" };
  return button([icon("ask"), h("span", {}, "Search"), h("kbd", {}, keys)], openFinder, attributes);
}

export function onFinderKey(event) {
  const isTyping = event.target.closest("input, textarea, select");
  const isAsked = event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/" && !isTyping;
  if (!isAsked || event.altKey || document.querySelector("dialog")) return;
  if (event.key === "/" && document.querySelector(".board-page")) return;
  event.preventDefault();
  openFinder();
}

export function find(text, kinds, limit) {
  return call("browse_find", { text: text.slice(0, LONGEST_TEXT), kinds, limit });
}

/** `hrefOfMatch` may lead a match somewhere other than its usual page. */
export function matchList(text, { groups, suggestions, index }, limit, hrefOfMatch = usualHref) {
  const sections = groups.map(({ kind, items, has_more: hasMore }) => {
    const rows = items.map((match) => matchRow(kind, match, hrefOfMatch(kind, match)));
    const more = hasMore && button(`More ${kind}`, () => limit.raise(), { class: "link" });
    return section(capitalised(kind), null, rows, more);
  });
  const near = suggestions.map((name) => h("a", { class: "row", href: hrefOfSymbol(name) }, name));
  const ask = h("a", { class: "row", href: hrefOf("ask", { q: text }) }, icon("chat"), "Ask it as a question");
  const none = [aside(`Nothing is named ${text}.`), near.length > 0 && section("Near names", null, near), ask];
  return [indexNotice(index), groups.length ? sections : none];
}

function usualHref(kind, { id }) {
  return kind === "symbols" || kind === "routes" ? hrefOfSymbol(id) : hrefOfFile(id);
}

function matchRow(kind, { id, name, lines, partial }, href) {
  const [line] = spanOf(lines);
  const place = `${placeOf(id)}${line ? `:${line}` : ""}`;
  const attributes = { class: "row", href, title: `${name}\n${place}`, "data-key": `${name} ${id}` };
  const marks = [kind === "symbols" && badge(idParts(id).kind), partial ? null : badge("exact", "good")];
  return h("a", attributes, icon(ICONS[kind]), h("span", {}, name), marks, h("small", {}, h("bdi", {}, place)));
}

function openFinder() {
  const input = h("input", { type: "search", placeholder: PROMPT, "aria-label": PROMPT, maxlength: LONGEST_TEXT });
  const results = h("div", { class: "matches", tabindex: -1 });
  const box = h("label", { class: "search", role: "search" }, icon("ask"), input);
  const keys = aside("↑ ↓ to choose, Enter to open, Escape to close");
  const dialog = h("dialog", { class: "finder", "aria-label": "Search", onkeydown, onclick }, box, results, keys);
  const limit = new Limit(() => reload(), 5);
  let loading = null;
  const reload = live(
    results,
    async () => {
      const text = input.value.trim();
      return { text, found: text ? await find(text, undefined, limit.value) : null };
    },
    ({ text, found }) => found && matchList(text, found, limit),
  );
  input.addEventListener("input", () => (loading = reload()));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();

  function onclick({ target }) {
    if (target === dialog || target.closest("a")) dialog.close();
  }

  async function onkeydown(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const isOnBox = event.target === input;
    if (event.key === "Escape") dialog.close(); // Or a search field would only be emptied.
    if (!isOnBox && (event.key === "Backspace" || /^\S$/u.test(event.key))) input.focus();
    if (!step && !(isOnBox && event.key === "Enter")) return;
    event.preventDefault();
    await loading; // What is chosen must be a match for all that was typed.
    const stops = [input, ...results.querySelectorAll("a, button")];
    if (step) stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
    else results.querySelector("a")?.click();
  }
}
