// Notes as dots, gathered by topic and drawn together by their links.

import { classes, svg } from "../lib/dom.js";
import { placeOf } from "../lib/ids.js";
import { redraw } from "../lib/redraw.js";
import { Viewport } from "../lib/viewport.js";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPACING = 30;
const MOST_ROUNDS = 120;
/** A round moves each dot once, so a large graph gets fewer rounds. */
const MOST_MOVES = 24_000;
const HUES = 12;
const LABEL = { characters: 26, width: 6, height: 18 };
const USUAL_HEIGHT = 720;

export const hueOf = (cluster) => (cluster === null ? "hue-none" : `hue-${cluster % HUES}`);

/** Drawing it again leaves it where the person has panned and zoomed it, with the same note marked. */
export class Constellation {
  #sky = svg("svg", { class: "lines" });
  #viewport = new Viewport("Map of the notes", this.#sky);
  element = this.#viewport.element;
  #onPick;
  #dots = [];
  #edges = [];
  #marked = null;
  #drawn = "";

  constructor(onPick) {
    this.#onPick = onPick;
    this.element.addEventListener("click", ({ target }) => target === this.element && onPick(null));
  }

  draw(graph) {
    const dots = graph.nodes.map(dotOf);
    const digest = JSON.stringify([dots, graph.edges]);
    if (digest === this.#drawn) return;
    const byId = new Map(dots.map((dot) => [dot.id, dot]));
    const edges = graph.edges.map(({ kind, source, target }) => ({ kind, ends: [byId.get(source), byId.get(target)] }));
    settle(dots, edges);
    const labelled = withRoomForALabel(dots);
    for (const edge of edges) {
      const [a, b] = edge.ends;
      edge.element = svg("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, class: `thread ${edge.kind}` });
    }
    for (const dot of dots) dot.element = drawn(dot, labelled.has(dot), this.#onPick);
    dots.sort((a, b) => labelled.has(a) - labelled.has(b));
    redraw(this.#sky, () => [...edges, ...dots].map((item) => item.element));
    this.#viewport.frame(dots, 70, 24);
    [this.#dots, this.#edges, this.#drawn] = [dots, edges, digest];
    if (this.#marked) this.mark(this.#marked);
  }

  /** Mark one note and its neighbours, or with null none. */
  mark(id) {
    this.#marked = id;
    const touches = ({ ends }) => ends[0].id === id || ends[1].id === id;
    const near = new Set(this.#edges.filter(touches).flatMap(({ ends }) => ends));
    this.#sky.classList.toggle(
      "focused",
      this.#dots.some((dot) => dot.id === id),
    );
    for (const edge of this.#edges) edge.element.classList.toggle("near", touches(edge));
    for (const dot of this.#dots) {
      dot.element.classList.toggle("near", near.has(dot) || dot.id === id);
      dot.element.classList.toggle("picked", dot.id === id);
    }
  }
}

/** With all its fields from the start, every dot has the same shape, and the browser moves them far more quickly. */
function dotOf({ id, label, cluster, degree }) {
  const radius = 4 + Math.min(Math.sqrt(degree) * 1.4, 11);
  return { id, label, cluster, degree, radius, x: NaN, y: NaN, home: null, element: null };
}

/** Each topic starts as a spiral of its own. Then linked dots attract, and close ones repel. Nothing is random. */
function settle(dots, edges) {
  const topics = [...Map.groupBy(dots, (dot) => dot.cluster).values()].sort((a, b) => b.length - a.length);
  let before = 0;
  topics.forEach((members, index) => {
    const home = spiral(index, index ? SPACING * 1.25 * Math.sqrt(before + members.length / 2) : 0);
    members.forEach((dot, rank) => {
      const offset = spiral(rank, SPACING * 0.6 * Math.sqrt(rank));
      Object.assign(dot, { home, x: home.x + offset.x, y: home.y + offset.y });
    });
    before += members.length;
  });
  const reach = SPACING * Math.max(1.5, 20 / Math.sqrt(dots.length + 20));
  const rounds = Math.min(MOST_ROUNDS, MOST_MOVES / dots.length);
  for (let round = 0; round < rounds; round++) {
    const heat = 1 - round / rounds;
    for (const { ends } of edges) pull(...ends, (0.02 * heat) / Math.sqrt(Math.max(ends[0].degree, ends[1].degree, 1)));
    for (const dot of dots) drift(dot, 0.03 * heat);
    repel(dots, reach);
  }
}

/** In order from left to right, a dot need only be held against the next few. */
function repel(dots, reach) {
  dots.sort((a, b) => a.x - b.x);
  for (let i = 0; i < dots.length; i++) {
    for (let j = i + 1; j < dots.length && dots[j].x - dots[i].x < reach; j++) {
      const distance = Math.sqrt((dots[i].x - dots[j].x) ** 2 + (dots[i].y - dots[j].y) ** 2) || 1;
      if (distance < reach) pull(dots[i], dots[j], (0.25 * (distance - reach)) / distance);
    }
  }
}

function spiral(step, radius) {
  return { x: radius * Math.cos(step * GOLDEN_ANGLE), y: radius * Math.sin(step * GOLDEN_ANGLE) };
}

function drift(dot, share) {
  dot.x += (dot.home.x - dot.x) * share;
  dot.y += (dot.home.y - dot.y) * share;
}

function pull(a, b, share) {
  const right = (b.x - a.x) * share;
  const down = (b.y - a.y) * share;
  a.x += right;
  a.y += down;
  b.x -= right;
  b.y -= down;
}

/** The best linked notes get their names first, as far as no two names would touch. */
function withRoomForALabel(dots) {
  const chosen = [];
  // Names keep their size on the screen, so on a large map each covers more ground.
  const heights = dots.map((dot) => dot.y);
  const size = Math.max(1, (Math.max(...heights) - Math.min(...heights)) / USUAL_HEIGHT);
  const halfWidth = (dot) => size * ((shortened(dot.label).length * LABEL.width) / 2 + 12);
  const touch = (a, b) =>
    Math.abs(a.x - b.x) < halfWidth(a) + halfWidth(b) && Math.abs(a.y - b.y) < 2 * size * LABEL.height;
  for (const dot of dots.toSorted((a, b) => b.degree - a.degree)) {
    if (!chosen.some((other) => touch(dot, other))) chosen.push(dot);
  }
  return new Set(chosen);
}

function shortened(label) {
  return label.length > LABEL.characters ? `${label.slice(0, LABEL.characters - 1)}…` : label;
}

function drawn(dot, labelled, onPick) {
  const attributes = {
    class: classes(`star ${hueOf(dot.cluster)}`, { labelled }),
    transform: `translate(${dot.x} ${dot.y})`,
    tabindex: labelled ? 0 : -1,
    role: "button",
    "data-key": dot.id,
    "aria-label": dot.label,
    onclick: () => onPick(dot.id),
    onkeydown: ({ key }) => (key === "Enter" || key === " ") && onPick(dot.id),
  };
  const name = svg("text", { y: dot.radius + 4 }, shortened(dot.label));
  return svg("g", attributes, svg("title", {}, placeOf(dot.id)), svg("circle", { r: dot.radius }), name);
}
