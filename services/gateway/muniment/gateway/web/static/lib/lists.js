// Lists that say how much of them is shown, and the entries that they hold.

import { fill, h } from "./dom.js";
import { button, hint, section } from "./widgets.js";
import { number } from "./words.js";

const SHOWN_AT_FIRST = 6;
const FIRST_LIMIT = 100;

/** How many of each list a page asks for. `onRaised` should load the page again. */
export class Limit {
  #onRaised;

  constructor(onRaised, first = FIRST_LIMIT) {
    this.value = first;
    this.#onRaised = onRaised;
  }

  raise() {
    this.value *= 4;
    return this.#onRaised();
  }
}

/**
 * A section with the first few of `{items, total}`, and the others in a fold. If they are not all there, it says so.
 * With none and no `whenEmpty`, it is absent.
 */
export function listing(title, { items, total }, draw, { limit, whenEmpty, about, unfolded = SHOWN_AT_FIRST } = {}) {
  if (!total) return whenEmpty && section(title, 0, hint(whenEmpty));
  const entries = (start, end) => items.slice(start, end).map((item) => draw(item));
  const rest = () => [entries(unfolded), cut(items.length, total, limit)];
  const more = items.length > unfolded ? fold(`${number(total - unfolded)} more`, rest) : rest();
  return section(title, total, about && hint(about), entries(0, unfolded), more);
}

/** Most folds are never opened, so their content is made only then. */
function fold(summary, make) {
  const content = h("section");
  const ontoggle = () => content.hasChildNodes() || fill(content, make());
  return h("details", { ontoggle }, h("summary", {}, summary), content);
}

export function cut(shown, total, limit = null) {
  if (shown >= total) return null;
  const more = limit && button("Show more", () => limit.raise(), { class: "link" });
  return h("p", { class: "cut" }, `${number(shown)} of ${number(total)} are listed.`, more);
}

/** One line with a name and its marks, and what there is to say beneath it. */
export function entry(key, name, marks, ...details) {
  const heading = h("header", {}, name, h("span", { class: "badges" }, marks));
  return h("article", { class: "entry", "data-key": key }, heading, details);
}
