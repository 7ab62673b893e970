// The board's errors and recovery lists, as entries that lead to their items.

import { h } from "../lib/dom.js";
import { badge, hint } from "../lib/widgets.js";
import { capitalised } from "../lib/words.js";
import { TONES } from "./cards.js";

export const HEADINGS = {
  errors: "Errors in the board's files",
  drift: "Drift",
  pending: "Pending",
  notes: "Perhaps forgotten",
  uninstructed: "Unexplained changes",
};

/** `link` leads to the finding's item, if it has one. */
export function findingEntry(finding, list, link = null) {
  const paths = finding.paths.map((path) => h("code", {}, path));
  return h(
    "article",
    { class: "finding" },
    h("header", {}, badge(capitalised(finding.kind), TONES[list]), link),
    h("p", {}, finding.detail),
    h("div", { class: "paths" }, paths),
    hint(finding.next_step),
  );
}
