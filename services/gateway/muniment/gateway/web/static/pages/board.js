// The board: a toolbar, the canvas, and the inspector beside it.

import { BoardCanvas } from "../board/canvas.js";
import { commitForm, connectionForm, scopeForm, suggestionForm, templateForm } from "../board/forms.js";
import { inspect } from "../board/inspector.js";
import { BoardModel } from "../board/model.js";
import { fill, h, refill } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { button, emptyState, indexNotice, loadingState, prose, toast } from "../lib/widgets.js";

export async function show(root, parameters, signal) {
  root.classList.add("workspace");
  const model = new BoardModel(parameters.scope, signal);
  const canvas = new BoardCanvas(model);
  const trail = h("nav", { class: "trail", "aria-label": "Where you are" });
  const search = searchBox(model);
  const tools = h("div", { class: "actions" });
  const overlay = h("div", { class: "overlay" }, loadingState());
  const inspector = h("aside", { class: "inspector", "aria-label": "Details" });
  fill(
    root,
    h("h1", { class: "unseen" }, "Board"),
    h("header", { class: "toolbar" }, trail, h("label", { class: "search" }, icon("ask"), search), tools),
    h("div", { class: "stage" }, canvas.element, overlay),
    inspector,
  );

  model.addEventListener("change", () => {
    refill(overlay, overlayOf(model));
    if (!model.map) return;
    canvas.draw();
    refill(trail, breadcrumb(model));
    refill(tools, toolbar(model));
    refill(inspector, inspect(model));
    if (search.value !== model.view.query) search.value = model.view.query;
  });
  addEventListener("keydown", (event) => onShortcut(event, model, search, canvas), { signal });
  // A press redraws these buttons, so the second half of a double click would land on another one.
  inspector.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
  await model.follow(parameters.select);
}

function searchBox(model) {
  return h("input", {
    type: "search",
    maxlength: 200,
    placeholder: "Search scopes",
    "aria-label": "Search scopes",
    oninput: ({ target }) => model.look({ query: target.value, selected: [] }),
    onkeydown: ({ key }) => key === "Enter" && model.matches.length && model.goTo(model.matches[0]),
  });
}

/** These work wherever the focus is, but in a field or a dialog. */
function onShortcut(event, model, search, canvas) {
  if (event.target.closest("input, textarea, select, dialog") || event.altKey || event.defaultPrevented) return;
  const key = (event.ctrlKey || event.metaKey ? "Ctrl-" : "") + event.key;
  if (key === "Escape") model.look({ selected: [], query: "" });
  else if (key === "/") search.focus();
  else if (key === "Backspace") canvas.leave();
  else if (key === "Ctrl-a" && model.level) model.select(model.level.cards.map((card) => card.id));
  else {
    // The arrow keys scroll the inspector while the focus is in it.
    if (!(key.startsWith("Arrow") && event.target.closest(".inspector"))) canvas.viewport.onKey(event);
    return;
  }
  event.preventDefault();
}

function breadcrumb(model) {
  const crumb = (name, id) => button(name, () => model.enter(id), { class: "quiet", "data-id": id });
  return [
    crumb("Board", null),
    model.trail(model.view.scope).map((scope) => [icon("enter"), crumb(scope.name, scope.id)]),
  ];
}

function toolbar(model) {
  const count = model.scopes.size;
  return [
    button([icon("plus"), "Scope"], () => scopeForm(model)),
    button([icon("connect"), "Connect"], () => connectionForm(model), { disabled: count < 2 }),
    button("Add template", () => templateForm(model)),
    button("Suggest", () => suggestionForm(model)),
    button([icon("commit"), "Commit"], () => commitForm(model), { class: "primary", disabled: !count }),
  ];
}

function overlayOf(model) {
  if (model.problem) return h("p", { class: "notice bad", role: "alert" }, prose(model.problem.message));
  if (!model.map) return loadingState();
  return [indexNotice(model.map.index), !model.level.cards.length && nothingHere(model), selectionBar(model)];
}

function nothingHere(model) {
  const propose = button("Propose a scope", () => scopeForm(model));
  if (model.view.scope) return emptyState("board", "Nothing inside yet", "Split this scope into parts.", propose);
  const draft = button("Draft a map from the code", () => suggestionForm(model), { class: "primary" });
  const text = "Draw the parts of the system and how they connect. Your agent sees the same map, and builds from it.";
  return emptyState("board", "Start the map", text, h("div", { class: "actions" }, draft, propose));
}

function selectionBar(model) {
  const count = model.selection.length;
  const add = button([icon("chat"), "Add to chat"], () => addToChat(model), { class: "primary" });
  return count > 0 && h("div", { class: "selection-bar" }, h("span", {}, `${count} selected`), add);
}

async function addToChat(model) {
  await model.addToChat();
  const copying = navigator.clipboard.writeText("Call get_selection to see what I selected on the board. ");
  const isCopied = await copying.then(() => true).catch(() => false);
  const next = isCopied ? "Paste into your chat, and say what you want." : "Ask it to call `get_selection`.";
  toast(`Ready for your agent. ${next}`, "good");
}
