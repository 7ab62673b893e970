// Links to what an answer cites: a place in a file, a symbol, an approved fact or a commit.

import { h } from "./dom.js";
import { editorLink } from "./editor.js";
import { citedId, hasSeveralRoots, idParts, placeOf, spanOf } from "./ids.js";
import { hrefOf } from "./routes.js";
import { badge } from "./widgets.js";

const FACT_PREFIX = "vault://event/";
const COMMIT_PREFIX = "commit:";

/** Where a cited `{source, source_id, lines}` is read. A commit has no page. */
export function hrefOfCited(cited) {
  if (cited.source.startsWith(FACT_PREFIX)) return hrefOf("decision", { id: cited.source });
  return cited.source.startsWith(COMMIT_PREFIX) ? null : hrefOfFile(citedId(cited), cited.lines);
}

export function hrefOfFile(id, lines = "", view = "") {
  return hrefOf("file", { id: idParts(id).file, lines, view });
}

export function hrefOfSymbol(id) {
  return hrefOf("symbol", { q: id });
}

export function citation(cited) {
  const { source, lines, part } = cited;
  if (source.startsWith(COMMIT_PREFIX)) return commitId(source.slice(COMMIT_PREFIX.length));
  if (!source.startsWith(FACT_PREFIX)) return placeLink(citedId(cited), lines, part);
  return h("span", { class: "citation" }, h("a", { href: hrefOfCited(cited) }, "Approved memory"));
}

/** A file or a symbol's file, with its lines. In a document, the page or cell says more than a line does. */
export function placeLink(id, lines = "", part = "") {
  const [first, last] = spanOf(lines);
  const { root, path } = idParts(id);
  const at = first && !part ? `:${first}${last > first ? `–${last}` : ""}` : "";
  const text = [hasSeveralRoots() && h("span", { class: "root" }, `${root} › `), tailOf(path + at)];
  const link = h("a", { href: hrefOfFile(id, lines), title: placeOf(id) + at }, text);
  return h("span", { class: "citation" }, link, part && badge(part), editorLink(id, part ? 0 : first));
}

/** Text that is cut at its start if it does not fit, since the end of a path says more. */
function tailOf(text) {
  return h("span", { class: "tail" }, h("bdi", {}, text));
}

export function symbolLink(id) {
  return h("a", { class: "name", href: hrefOfSymbol(id) }, idParts(id).name);
}

export function commitId(id) {
  return h("code", { class: "commit", title: id }, `commit ${id.slice(0, 8)}`);
}
