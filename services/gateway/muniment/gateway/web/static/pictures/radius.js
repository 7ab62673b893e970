// The impact radius: the symbol in the middle, a ring for each step of its users, and its callees on the other side.

import { hrefOfSymbol } from "../lib/citations.js";
import { classes, h, place, svg } from "../lib/dom.js";
import { relationOf } from "../lib/entries.js";
import { idParts, placeOf } from "../lib/ids.js";
import { redraw } from "../lib/redraw.js";
import { Viewport } from "../lib/viewport.js";
import { number } from "../lib/words.js";

const MOST_CALLEES = 12;
const HALF_WIDTH = 84;
const STEP = 228;
const ROW = 46;
const CALLS = ["code/calls", "code/runs"];
const ringHeight = (depth) => 380 + 170 * depth;

/** Drawing it again leaves it where the person has panned and zoomed it. */
export class RadiusPicture {
  #viewport = new Viewport("Impact radius");
  element = this.#viewport.element;

  draw({ id, rings, callees }) {
    const centre = { id, x: 0, y: 0, isTarget: true };
    const [nodes, captions] = [[centre], []];
    let inner = [centre];
    rings.forEach(({ items, total }, index) => {
      const ring = items
        .map((step) => ({ ...step, towards: inner.find((node) => node.id === step.via) }))
        .filter((node) => node.towards)
        .sort((a, b) => a.towards.y - b.towards.y);
      nodes.push(...(inner = onRing(ring, index + 1, -1)));
      if (ring.length) captions.push(caption(index ? `${index + 1} steps away` : "Used by", ring, total));
    });
    const called = onRing(
      callees.items.slice(0, MOST_CALLEES).map((step) => ({ ...step, towards: centre })),
      1,
      1,
    );
    nodes.push(...called);
    if (called.length) captions.push(caption("Calls", called, callees.total));
    const ellipses = [1, 2, 3].map((depth) =>
      svg("ellipse", { class: "ring", rx: depth * STEP, ry: ringHeight(depth) }),
    );
    const lines = svg("svg", { class: "lines" }, ellipses, nodes.slice(1).map(wire));
    redraw(this.#viewport.world, () => [lines, captions, nodes.map(pill)]);
    this.element.hidden = false;
    this.#viewport.frame(nodes, HALF_WIDTH, 50);
  }
}

function onRing(nodes, depth, side) {
  return nodes.map((node, index) => {
    const y = (index - (nodes.length - 1) / 2) * ROW;
    return Object.assign(node, { y, x: side * depth * STEP * Math.sqrt(1 - (y / ringHeight(depth)) ** 2) });
  });
}

function caption(title, ring, total) {
  const count = total > ring.length ? `${ring.length} of ${number(total)}` : total;
  const element = h("h2", { class: "label caption" }, title, h("span", { class: "count" }, count));
  return place(element, { x: ring[0].x, y: ring[0].y - ROW + 4 });
}

function wire({ id, x, y, towards, predicate, uncertain }) {
  const side = Math.sign(x - towards.x);
  const [start, end] = [x - side * HALF_WIDTH, towards.x + side * HALF_WIDTH];
  const middle = (start + end) / 2;
  const d = `M${start} ${y}C${middle} ${y} ${middle} ${towards.y} ${end} ${towards.y}`;
  const look = classes("wire", { uncertain, use: !CALLS.includes(predicate) });
  return svg("path", { d, class: look, "data-from": id, "data-to": towards.id });
}

function pill(node) {
  const { name, path, kind } = idParts(node.id);
  const relation = relationOf(node.predicate);
  const attributes = {
    class: classes("pill", { target: node.isTarget, test: node.is_test, uncertain: node.uncertain }),
    href: hrefOfSymbol(node.id),
    title: [name, placeOf(node.id), relation, node.uncertain && "uncertain"].filter(Boolean).join("\n"),
  };
  const own = kind === "file" ? name : name.split(".").at(-1);
  const around = h("bdi", {}, name.slice(0, -own.length - 1) || path);
  return place(h("a", attributes, h("b", {}, own), h("small", {}, around)), node);
}
