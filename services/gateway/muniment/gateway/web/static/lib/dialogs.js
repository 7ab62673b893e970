// Modal dialogs, and the fields of the forms in them.

import { fill, h } from "./dom.js";
import { iconButton, prose, toast } from "./widgets.js";

const UNCONFIRMED = 428;

export function openDialog(title, ...content) {
  const close = iconButton("close", "Close", () => dialog.close());
  const header = h("header", {}, h("h2", {}, title), close);
  const dialog = h("dialog", { "aria-label": title, onclose }, header, content);
  function onclose() {
    dialog.remove();
    // The button that opened it may have been drawn anew meanwhile.
    if (document.activeElement === document.body) document.querySelector("main").focus();
  }
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input, select, textarea")?.focus();
  return dialog;
}

/**
 * `submit` is given the form's data, the data that it opened with, and whether the person has confirmed.
 * If it throws, the form stays open with what was typed, and says why. If the engine wants a confirmation, the form
 * shows what would happen, and the next press confirms it, unless something is changed first.
 */
export function openForm(title, action, fields, submit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const confirm = h("button", { class: "primary" }, action);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const question = h("div", { hidden: true });
  const form = h(
    "form",
    { onsubmit, oninput: () => ask(null) },
    fields,
    question,
    problem,
    h("footer", {}, cancel, confirm),
  );
  const [dialog, initial] = [openDialog(title, form), new FormData(form)];

  // The second half of a double click must not answer a question that the first half raised.
  confirm.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());

  function ask(text) {
    fill(question, text && h("p", { class: "notice", role: "alert" }, prose(text)));
    question.hidden = !text;
    fill(confirm, text ? `${action} anyway` : action);
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    fill(problem);
    try {
      await submit(new FormData(form), initial, !question.hidden);
      dialog.close();
    } catch (error) {
      if (!dialog.open) toast(error.message, "bad");
      else if (error.status === UNCONFIRMED) {
        ask(error.message);
        cancel.focus(); // Nor must a key that is still held down.
      } else fill(problem, prose(error.message));
      confirm.ariaBusy = null;
    }
  }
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

/** `options` are pairs of a value and its label. A chosen value that is not among them is kept. */
export function choiceField(label, name, options, chosen, attributes = {}) {
  const all = options.some(([value]) => value === chosen) ? options : [[chosen, chosen], ...options];
  const items = all.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return field(label, h("select", { name, ...attributes }, items));
}

export function checkField(label, name, value, checked = false) {
  return h("label", { class: "check" }, h("input", { type: "checkbox", name, value, checked }), h("span", {}, label));
}
