// A note as it is meant to be read. Its elements come from a fixed list, and its words are only ever text.

import { hrefOfFile } from "../lib/citations.js";
import { h } from "../lib/dom.js";
import { hrefOf } from "../lib/routes.js";
import { partLabel, token } from "./source.js";

const PLAIN_TAGS = new Set("blockquote br code em hr li p s strong table tbody td th thead tr ul".split(" "));

export function renderedView(content) {
  return h("div", { class: "rendered" }, content.map(draw));
}

function draw(node) {
  if (typeof node === "string") return node;
  const element = elementOf(node, (node.children ?? []).map(draw));
  if (node.lines) [element.dataset.line, element.dataset.last] = node.lines;
  return element;
}

function elementOf({ tag, target, fragment, start }, children) {
  if (PLAIN_TAGS.has(tag)) return h(tag, {}, children);
  // The page has the only first-level heading.
  if (/^h[1-6]$/.test(tag)) return h(`h${Math.min(Number(tag[1]) + 1, 6)}`, {}, children);
  if (tag === "ol") return h("ol", { start }, children);
  if (tag === "pre") return h("pre", { tabindex: 0 }, children);
  if (tag === "token") return token(target, children);
  if (tag === "part") return partLabel(children[0]);
  if (tag === "text") return h("p", { class: "verbatim" }, children);
  if (tag === "image") return h("span", { class: "badge", title: "Pictures are not loaded" }, "Image: ", children);
  return tag === "link" ? link(target, fragment, children) : h("span", {}, children);
}

function link(target = "", heading, children) {
  if (target.startsWith("sym://")) {
    return h("a", { href: heading ? hrefOf("file", { id: target, heading }) : hrefOfFile(target) }, children);
  }
  if (!/^(https?:\/\/|mailto:)/i.test(target)) {
    return h("span", { class: "dead-link", title: "This leads to nothing in the index" }, children);
  }
  return h("a", { class: "outside", href: target, title: target, target: "_blank", rel: "noreferrer" }, children);
}
