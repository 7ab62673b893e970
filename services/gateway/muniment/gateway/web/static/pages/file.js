// One file: its source with line numbers, or a note's rendered text, with its outline beside it.

import { renderedView } from "../file/rendered.js";
import { colour, sourceView } from "../file/source.js";
import { call } from "../lib/api.js";
import { hrefOfFile, hrefOfSymbol } from "../lib/citations.js";
import { fill, h, refill } from "../lib/dom.js";
import { editorLink, editorName } from "../lib/editor.js";
import { icon } from "../lib/icons.js";
import { idParts, placeOf, spanOf } from "../lib/ids.js";
import { live } from "../lib/live.js";
import { receiptButton } from "../lib/receipts.js";
import { hrefOf, settle } from "../lib/routes.js";
import { nextPaint } from "../lib/timing.js";
import { attempt, hint, section } from "../lib/widgets.js";

const DEEPEST_INDENT = 3;

export function show(root, { id = "", lines, view, heading }) {
  document.title = `${idParts(id).name} · Muniment`;
  const tools = h("div", { class: "actions" });
  const text = h("div", { class: "text", tabindex: 0, role: "region", "aria-label": "Text" });
  const outline = h("aside", { class: "inspector", "aria-label": "Outline", tabindex: -1 });
  root.classList.add("workspace");
  fill(root, h("header", { class: "toolbar" }, h("h1", {}, placeOf(id)), tools), text, outline);
  let [file, span] = [null, spanOf(lines)];

  live(text, () => call("browse_file", { id, rendered: view !== "source" }), draw);

  function draw(answer) {
    const isFirst = !file;
    file = answer;
    if (isFirst && heading) span = spanOf(file.outline.find(({ name }) => slug(name) === slug(heading))?.line);
    refill(outline, outlineOf(file, jump));
    const body = file.rendered ? renderedView(file.rendered) : sourceView(file.lines, file.parts, file.is_note, pick);
    if (file.lines) attempt(() => addColours(body, answer.lines));
    queueMicrotask(() => mark(isFirst)); // By then it is on the page.
    return [file.limits.map((limit) => h("div", { class: "limit" }, hint(limit))), body];
  }

  /** Finding them takes a core, which the browser needs until the plain text is on the screen. */
  async function addColours(body, lines) {
    await nextPaint();
    colour(body, lines, await call("browse_colours", { id }));
  }

  function pick(line, isExtending) {
    span = isExtending && span[0] ? [Math.min(span[0], line), Math.max(span[0], line)] : [line, line];
    settle("file", { id, lines: span.join("-"), view });
    mark(false);
  }

  function jump(line) {
    pick(line, false);
    mark(true);
  }

  function mark(scrolls) {
    const [first, last] = span;
    const blocks = [...text.querySelectorAll("[data-line]")];
    const overlaps = ({ dataset }) => dataset.line <= last && (dataset.last ?? dataset.line) >= first;
    const cited = new Set(blocks.filter((block) => overlaps(block) && !block.querySelector("[data-line]")));
    for (const block of blocks) block.classList.toggle("cited", cited.has(block));
    const [top] = cited.size ? cited : blocks.filter(({ dataset }) => first && dataset.line >= first);
    if (scrolls) top?.scrollIntoView({ block: "start", inline: "start" });
    refill(tools, toolsOf(file, span));
  }
}

function toolsOf({ id, is_note: isNote, is_code: isCode, rendered, provenance_anchor: anchor }, span) {
  const lines = span[0] ? span.join("-") : "";
  const choice = (title, view, isCurrent) =>
    h("a", { href: hrefOfFile(id, lines, view), "aria-current": isCurrent && "true" }, title);
  const views = [choice("Rendered", "", Boolean(rendered)), choice("Source", "source", !rendered)];
  return [
    isNote && h("nav", { class: "segments", "aria-label": "View" }, views),
    isNote && h("a", { href: hrefOf("notes", { note: id }) }, icon("notes"), "Links"),
    isCode && h("a", { href: hrefOfSymbol(id) }, icon("symbol"), "Impact"),
    editorLink(id, span[0], editorName()),
    receiptButton(anchor),
  ];
}

function outlineOf({ outline }, jump) {
  const rows = outline.map(({ name, line, depth, id }) => {
    const attributes = {
      class: `row depth-${Math.min(depth, DEEPEST_INDENT)}`,
      title: name,
      onclick: () => jump(line),
    };
    const impact = id && h("a", { href: hrefOfSymbol(id), "aria-label": `Impact of ${name}` }, "impact");
    return h(
      "div",
      { class: "outlined" },
      h("button", { ...attributes, "data-line": line }, h("span", {}, name)),
      impact,
    );
  });
  return section("Outline", null, rows.length ? rows : hint("It has no headings and no symbols."));
}

/** Sites and editors spell a link to a heading each in their own way, but all keep its letters and digits. */
function slug(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
