// The small pieces that every page is made of.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { number } from "./words.js";

const TOAST_SECONDS = 6;

export function badge(text, tone = "") {
  return h("span", { class: `badge ${tone}` }, text);
}

/** A button whose action may fail, or take a while. */
export function button(label, action, attributes = {}) {
  async function onclick() {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await attempt(action);
    element.ariaBusy = null;
  }
  const element = h("button", { type: "button", onclick, ...attributes }, label);
  return element;
}

export function iconButton(name, label, action) {
  return button(icon(name), action, { class: "quiet square", title: label, "aria-label": label });
}

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message, "bad");
  }
}

export function toast(text, tone = "") {
  const element = h("div", { class: `toast ${tone}` }, prose(text));
  const toasts = document.getElementById("toasts");
  if (document.querySelector("dialog")) {
    // What was shown last lies on top.
    toasts?.hidePopover();
    toasts?.showPopover();
  }
  toasts?.append(element);
  setTimeout(() => element.remove(), TOAST_SECONDS * 1000);
}

/** The engine's messages put commands in backticks. */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** `purpose` says what it is for, where that is not plain. */
export function command(text, purpose = null) {
  async function copy() {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  }
  return h(
    "div",
    { class: "command" },
    purpose && h("small", {}, purpose),
    h("code", {}, text),
    iconButton("copy", "Copy", copy),
  );
}

export function emptyState(iconName, title, text, ...actions) {
  return h("div", { class: "empty" }, icon(iconName), h("h2", {}, title), h("p", {}, prose(text)), actions);
}

export function allClear(text) {
  return h("p", { class: "panel all-clear" }, icon("check"), text);
}

export function errorState(error, retry) {
  const state = emptyState("drift", "That did not work", error.message, button("Try again", retry));
  state.role = "alert";
  return state;
}

export function loadingState() {
  return h("div", { class: "loading", role: "progressbar", "aria-label": "Loading" }, h("i"), h("i"), h("i"));
}

export function pageHeader(title, text, ...actions) {
  return h("header", { class: "page-header" }, h("div", {}, h("h1", {}, title), h("p", {}, text)), actions);
}

export function section(title, count, ...content) {
  const heading = h("h2", { class: "label" }, title, count !== null && h("span", { class: "count" }, number(count)));
  return h("section", { "data-key": title }, heading, content);
}

export function figure(count, noun) {
  return h("div", {}, h("b", {}, number(count)), h("small", {}, count === 1 ? noun : `${noun}s`));
}

export function hint(text) {
  return aside(prose(text));
}

/** Like `hint`, for the vault's own words, in which a backtick is only a backtick. */
export function aside(...content) {
  return h("p", { class: "hint" }, content);
}

/** Pairs of a name and a value. Those with no value are left out. */
export function facts(pairs) {
  const shown = pairs.filter(([, value]) => (value ?? "") !== "");
  return h(
    "dl",
    {},
    shown.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

export function searchForm(placeholder, value, action, onSubmit) {
  const input = h("input", { type: "search", placeholder, "aria-label": placeholder, value, required: true });
  function onsubmit(event) {
    event.preventDefault();
    onSubmit(input.value.trim());
  }
  requestAnimationFrame(() => value || input.focus());
  const submit = h("button", { class: "primary" }, action);
  return h("form", { class: "search", role: "search", onsubmit }, icon("ask"), input, submit);
}

/** Says so while an answer may be incomplete. */
export function indexNotice(index) {
  if (!index || (index.ready && !index.missing_edges)) return null;
  const unfinished = `Still indexing (${index.done} of ${index.total} files), so this may be incomplete.`;
  return h("p", { class: "notice" }, prose(index.ready ? index.missing_edges : (index.problem ?? unfinished)));
}
