// Modal dialogs, and the fields of the forms in them.

import { fill, h } from "./dom.js";
import { iconButton, prose } from "./widgets.js";

export function openDialog(title, ...content) {
  const close = iconButton("close", "Close", () => dialog.close());
  const header = h("header", {}, h("h2", {}, title), close);
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, header, content);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input, select, textarea")?.focus();
  return dialog;
}

/** If `submit` throws, the form stays open with what was typed, and says why. */
export function openForm(title, action, fields, submit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const confirm = h("button", { class: "primary" }, action);
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(new FormData(event.target));
      dialog.close();
    } catch (error) {
      fill(problem, prose(error.message));
      confirm.disabled = false;
    }
  }
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const dialog = openDialog(title, h("form", { onsubmit }, fields, problem, h("footer", {}, cancel, confirm)));
}

export function field(label, control) {
  control.ariaLabel = label;
  return h("label", { class: "field" }, h("span", {}, label), control);
}

export function textField(label, name, value = "", attributes = {}) {
  return field(label, h("input", { name, value, autocomplete: "off", ...attributes }));
}

export function longField(label, name, value = "", attributes = {}) {
  return field(label, h("textarea", { name, rows: 3, ...attributes }, value));
}

/** `options` are pairs of a value and its label. */
export function choiceField(label, name, options, chosen, attributes = {}) {
  const items = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return field(label, h("select", { name, ...attributes }, items));
}

export function checkField(label, name, value, checked = false) {
  return h("label", { class: "check" }, h("input", { type: "checkbox", name, value, checked }), h("span", {}, label));
}
