// A file's lines, numbered. They are drawn plain at once, and coloured when the colours arrive.

import { spelledOut } from "../lib/characters.js";
import { classes, fill, h } from "../lib/dom.js";

/** The browser lays out only the groups that are in view. */
const LINES_A_GROUP = 100;

export function sourceView(lines, parts, wraps, onPick) {
  const rows = lines.map((text, index) => h("div", { class: "line", "data-line": index + 1 }, spelledOut(text)));
  const groups = [];
  for (let start = 0; start < rows.length; start += LINES_A_GROUP) {
    const held = rows.slice(start, start + LINES_A_GROUP);
    const group = h(
      "div",
      { class: "group" },
      held.map((row) => [partLabel(parts[row.dataset.line]), row]),
    );
    group.style.setProperty("--lines", held.length);
    groups.push(group);
  }
  const view = h("div", { class: classes("source", { wraps }), onclick }, groups);
  view.style.setProperty(
    "--longest",
    lines.reduce((most, line) => Math.max(most, widthOf(line)), 0),
  );

  /** A line's number is drawn in its padding, so that copying leaves it out. */
  function onclick({ target, offsetX, shiftKey }) {
    const isOnNumber = target.matches(".line") && offsetX < parseFloat(getComputedStyle(target).paddingLeft);
    if (isOnNumber) onPick(Number(target.dataset.line), shiftKey);
  }
  return view;
}

/** A line that has changed since it was drawn stays plain. */
export function colour(view, lines, coloured) {
  view.querySelectorAll(".line").forEach((row, index) => {
    const runs = coloured[index] ?? [];
    if (runs.some(([kind]) => kind) && runs.map(([, text]) => text).join("") === lines[index]) {
      fill(
        row,
        runs.map(([kind, text]) => (kind ? token(kind, spelledOut(text)) : spelledOut(text))),
      );
    }
  });
}

export function token(kind, content) {
  return h("span", { class: `token-${kind}` }, content);
}

export function partLabel(label) {
  return label && h("div", { class: "part label" }, label);
}

function widthOf(line) {
  return line.length + 3 * (line.split("\t").length - 1);
}
