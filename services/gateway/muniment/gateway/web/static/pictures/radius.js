// The impact radius: the symbol in the middle, a ring for each step of callers, and its callees on the other side.

import { classes, h, place, svg } from "../lib/dom.js";
import { hrefOf } from "../lib/routes.js";
import { Viewport } from "../lib/viewport.js";
import { symbolParts } from "../lib/words.js";

const MOST_ON_A_RING = 12;
const HALF_WIDTH = 84;
const STEP = 228;
const ROW = 46;
const ringHeight = (depth) => 380 + 170 * depth;

export function radiusPicture(impact) {
  const centre = { id: impact.target, x: 0, y: 0, isTarget: true };
  const tests = new Set(impact.tests.map((test) => test.id));
  const callers = impact.callers.map((caller) => ({ ...caller, isTest: tests.has(caller.id) }));
  const rings = callerRings(callers, centre);
  const callees = impact.callees.slice(0, MOST_ON_A_RING).map((callee) => ({ ...callee, towards: centre }));
  const nodes = [centre, ...rings.flat(), ...onRing(callees, 1, 1)];

  const captions = rings.map((ring, index) => {
    const title = index ? `${index + 1} steps away` : "Callers";
    return caption(title, ring, callers.filter((caller) => caller.depth === index + 1).length, impact.cursor);
  });
  if (callees.length) captions.push(caption("Calls", callees, impact.totals.callees));
  const ellipses = [1, 2, 3].map((depth) => svg("ellipse", { class: "ring", rx: depth * STEP, ry: ringHeight(depth) }));
  const lines = svg("svg", { class: "lines" }, ellipses, nodes.slice(1).map(wire));
  const viewport = new Viewport("Impact radius", lines, captions, nodes.map(pill));
  viewport.frame(nodes, HALF_WIDTH, 50);
  return viewport.element;
}

/** Each ring holds callers of the ring inside it. Those that lead further out are shown first. */
function callerRings(callers, centre) {
  const leadsOn = new Set(callers.map((caller) => caller.via));
  const nameOf = (node) => symbolParts(node.id).name.replace(/@\d+$/, "");
  const rings = [];
  for (let inner = [centre]; ;) {
    const depth = rings.length + 1;
    const towards = (caller) => (depth === 1 ? centre : inner.find((node) => nameOf(node) === caller.via));
    const ring = callers
      .filter((caller) => caller.depth === depth && towards(caller))
      .map((caller) => ({ ...caller, towards: towards(caller) }))
      .sort((a, b) => a.isTest - b.isTest || leadsOn.has(nameOf(b)) - leadsOn.has(nameOf(a)))
      .slice(0, MOST_ON_A_RING)
      .sort((a, b) => a.towards.y - b.towards.y || a.isTest - b.isTest);
    if (!ring.length) return rings;
    rings.push((inner = onRing(ring, depth, -1)));
  }
}

function onRing(nodes, depth, side) {
  return nodes.map((node, index) => {
    const y = (index - (nodes.length - 1) / 2) * ROW;
    return Object.assign(node, { y, x: side * depth * STEP * Math.sqrt(1 - (y / ringHeight(depth)) ** 2) });
  });
}

function caption(title, ring, known, hasMore = false) {
  const count = known > ring.length ? `${ring.length} of ${known}${hasMore ? "+" : ""}` : known;
  const element = h("h2", { class: "label caption" }, title, h("span", { class: "count" }, count));
  return place(element, { x: ring[0].x, y: ring[0].y - ROW + 4 });
}

function wire({ x, y, towards, predicate }) {
  const side = Math.sign(x - towards.x);
  const [start, end] = [x - side * HALF_WIDTH, towards.x + side * HALF_WIDTH];
  const middle = (start + end) / 2;
  const d = `M${start} ${y}C${middle} ${y} ${middle} ${towards.y} ${end} ${towards.y}`;
  return svg("path", { d, class: classes("wire", { uncertain: predicate.endsWith("-uncertain") }) });
}

function pill(node) {
  const { name, path, kind } = symbolParts(node.id);
  const flags = { target: node.isTarget, test: node.isTest, uncertain: node.predicate?.endsWith("-uncertain") };
  const attributes = {
    class: classes("pill", flags),
    href: hrefOf("symbol", { q: node.id }),
    title: `${name}\n${path}`,
  };
  const own = kind === "file" ? name : name.split(".").at(-1);
  const around = name.slice(0, -own.length - 1) || path;
  return place(h("a", attributes, h("b", {}, own), h("small", {}, h("bdi", {}, around))), node);
}
