// One level of the board: cards and arrows that can be selected, moved and entered.

import { classes, fill, h, place, refill, svg } from "../lib/dom.js";
import { Viewport, drag } from "../lib/viewport.js";
import { attempt, button, iconButton } from "../lib/widgets.js";
import { CARD, distanceToLine, router } from "./arrows.js";
import { cardContent, cardState, stateOf, undeclaredArrows } from "./cards.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const GRID = 4;
const NUDGE = 6 * GRID;
const isAdding = (event) => event.shiftKey || event.metaKey || event.ctrlKey;

export class BoardCanvas {
  #model;
  #cards = new Map();
  #arrows = [];
  #arrowLayer = svg("g");
  #cardLayer = h("div");
  #undo = button("Undo tidy", () => this.#lay("board_undo_tidy"), { class: "quiet undo", hidden: true });
  #drawn = { scope: undefined, arrows: "", selected: null };
  /** The card that is being moved, and where to. Nothing is drawn anew meanwhile. */
  #held = null;
  #saving = Promise.resolve();

  constructor(model) {
    this.#model = model;
    const head = svg("path", { d: "M0 1L8 5L0 9z", fill: "context-stroke" });
    const size = { markerWidth: 10, markerHeight: 10, markerUnits: "userSpaceOnUse" };
    const marker = svg("marker", { id: "arrowhead", refX: 6, refY: 5, orient: "auto", ...size }, head);
    this.viewport = new Viewport("Board", svg("svg", { class: "lines" }, marker, this.#arrowLayer));
    this.viewport.world.prepend(this.#cardLayer); // Tab reaches the cards first, and then the arrows.
    this.viewport.controls.append(
      iconButton("tidy", "Tidy the layout", () => this.#lay("board_tidy")),
      this.#undo,
    );
    this.#arrowLayer.addEventListener("click", (event) => this.#choose(this.#arrowAt(event), event));
    this.#arrowLayer.addEventListener("pointermove", (event) => this.#hover(this.#arrowAt(event)));
    this.#arrowLayer.addEventListener("pointerleave", () => this.#hover(null));
    this.element = this.viewport.element;
    this.element.addEventListener("pointerdown", (event) => this.#startLasso(event));
    this.element.addEventListener("click", ({ target }) => target === this.element && model.select([]));
    this.element.addEventListener("keydown", (event) => this.#onKey(event), { capture: true }); // Ahead of panning.
  }

  draw() {
    if (this.#held) return;
    const { level, view } = this.#model;
    const hadFocus = this.element.contains(document.activeElement);
    if (level.scope !== this.#drawn.scope) {
      this.#drawn.scope = level.scope;
      this.#cards.clear();
      fill(this.#cardLayer);
      this.viewport.startOver();
    }
    this.#undo.hidden = !level.can_undo_tidy;
    this.#drawCards();
    this.#drawArrows();
    this.viewport.frame(level.cards, CARD.width / 2, CARD.height / 2);
    const only = view.selected.length === 1 && this.#cards.get(view.selected[0]);
    if (only && only !== this.#drawn.selected) this.viewport.reveal(only);
    this.#drawn.selected = only;
    if (hadFocus && !this.element.contains(document.activeElement)) this.element.focus();
  }

  #drawCards() {
    const model = this.#model;
    const shown = new Set(model.level.cards.map((card) => card.id));
    for (const [id, element] of this.#cards) {
      if (!shown.has(id) && this.#cards.delete(id)) element.remove();
    }
    const matched = new Set(model.matches.flatMap((id) => model.trail(id).map((scope) => scope.id)));
    for (const card of model.level.cards) {
      const element = this.#cards.get(card.id) ?? this.#newCard(card.id);
      const state = cardState(model, card);
      element.className = classes("card", { ...state, dimmed: model.view.query.trim() && !matched.has(card.id) });
      element.ariaPressed = model.view.selected.includes(card.id);
      refill(place(element, card), cardContent(model, model.scopes.get(card.id), state));
    }
    // Tab follows the order of the elements, and that should be the order in which the cards are read.
    const inOrder = model.level.cards.toSorted((a, b) => a.y - b.y || a.x - b.x).map(({ id }) => this.#cards.get(id));
    if (inOrder.some((element, at) => element !== this.#cardLayer.children[at])) {
      const focused = inOrder.find((element) => element === document.activeElement);
      fill(this.#cardLayer, inOrder);
      focused?.focus({ preventScroll: true });
    }
  }

  #newCard(id) {
    const model = this.#model;
    const element = h("button", {
      "data-id": id,
      onclick: (event) => (event.target.closest(".parts") ? this.#open(id) : model.select([id], isAdding(event))),
      ondblclick: () => this.#open(id),
      onpointerdown: (event) => this.#startMoving(id, event),
      onkeyup: ({ key }) => key in DIRECTIONS && this.#drop(),
      onblur: () => this.#drop(),
      onpointerenter: () => this.#highlight(id),
      onpointerleave: () => this.#highlight(null),
    });
    this.#cards.set(id, element);
    return this.#cardLayer.appendChild(element);
  }

  #drawArrows() {
    const model = this.#model;
    const { cards } = model.level;
    const arrows = [...model.level.arrows, ...undeclaredArrows(model)];
    const geometry = JSON.stringify([cards, arrows, !this.#held]);
    if (geometry !== this.#drawn.arrows) {
      const route = router(cards, arrows);
      const old = new Map(this.#arrows.map((arrow) => [nameOf(arrow), arrow]));
      // While a card is held, only its own arrows follow it. The others make way once it is let go.
      const stays = ({ from, to }) => this.#held && this.#held.id !== from && this.#held.id !== to;
      this.#drawn.arrows = geometry;
      this.#arrows = arrows.map((arrow) => (stays(arrow) && old.get(nameOf(arrow))) || newArrow(arrow, route(arrow)));
      fill(
        this.#arrowLayer,
        this.#arrows.map((arrow) => arrow.element),
      );
    }
    for (const arrow of this.#arrows) {
      const connections = arrow.connections.map((id) => model.connections.get(id));
      const state = arrow.culprit ? { undeclared: true } : stateOf(model, connections);
      const selected = arrow.connections.some((id) => model.view.selected.includes(id));
      arrow.element.setAttribute("aria-pressed", selected);
      arrow.element.setAttribute("class", classes("arrow", { ...state, selected }));
      const titles = connections.map((each) => `${model.title(each)}: ${each.label || each.template}`);
      arrow.element.firstChild.textContent = titles.join("\n") || "A dependency with no connection";
    }
    this.#highlight(null);
  }

  /** Where arrows run close together, their grips overlap, and the nearest line is the one that is meant. */
  #arrowAt(event) {
    const point = this.viewport.pointAt(event);
    const under = new Set(document.elementsFromPoint(event.clientX, event.clientY).map((each) => each.parentNode));
    const near = this.#arrows.filter(({ element }) => under.has(element) || element.contains(event.target));
    return near.sort((a, b) => distanceToLine(a.points, point) - distanceToLine(b.points, point))[0];
  }

  #hover(arrow) {
    for (const each of this.#arrows) each.element.classList.toggle("hovered", each === arrow);
  }

  #choose(arrow, event) {
    return arrow.culprit ? this.#model.goTo(arrow.culprit) : this.#model.select(arrow.connections, isAdding(event));
  }

  /** Go up a level, with the focus on the card that was left. */
  async leave() {
    const scope = this.#model.scopes.get(this.#model.view.scope);
    if (!scope) return;
    await this.#model.enter(scope.parent);
    this.#cards.get(scope.id)?.focus();
  }

  /** Bring forward the arrows of the card under the pointer and of those selected. */
  #highlight(hovered) {
    const ends = new Set([hovered, ...this.#model.view.selected].filter((id) => this.#cards.has(id)));
    this.#arrowLayer.classList.toggle("focused", ends.size > 0);
    for (const { from, to, element } of this.#arrows) element.classList.toggle("near", ends.has(from) || ends.has(to));
  }

  #card(id) {
    return this.#model.level.cards.find((card) => card.id === id);
  }

  #open(id) {
    return this.#card(id).is_outside ? this.#model.goTo(id) : this.#model.enter(id);
  }

  async #lay(operation) {
    await this.#model.act(operation, { id: this.#model.level.scope });
    this.viewport.fit();
  }

  #startMoving(id, event) {
    const { x, y, is_outside } = this.#card(id);
    if (event.button !== 0 || is_outside) return;
    const snap = (from, by) => Math.round((from + by / this.viewport.scale) / GRID) * GRID;
    const move = (right, down) => this.#hold({ id, x: snap(x, right), y: snap(y, down) });
    drag(event, move, () => this.#drop());
  }

  #nudge(id, [right, down]) {
    const card = this.#card(id);
    const { x, y } = this.#held?.id === id ? this.#held : card;
    if (!card.is_outside) this.#hold({ id, x: x + right * NUDGE, y: y + down * NUDGE });
  }

  #hold(position) {
    this.#held = position;
    this.viewport.isAdjusted = true;
    Object.assign(this.#card(position.id) ?? {}, position);
    place(this.#cards.get(position.id), position).classList.add("held");
    this.#drawArrows();
  }

  /** Moves are saved one after another, and the card is let go only once its newest one is. */
  async #drop() {
    const held = this.#held;
    if (!held) return;
    await (this.#saving = this.#saving.then(
      () => held === this.#held && attempt(() => this.#model.act("board_move", held)),
    ));
    if (held !== this.#held) return;
    this.#held = null;
    this.draw();
  }

  #startLasso(event) {
    if (!event.shiftKey || event.target !== this.element) return;
    const [lasso, frame] = [h("div", { class: "lasso" }), this.element.getBoundingClientRect()];
    const stretch = (right, down) => {
      const [x, y] = [event.clientX - frame.left + Math.min(right, 0), event.clientY - frame.top + Math.min(down, 0)];
      Object.assign(place(lasso, { x, y }).style, { width: `${Math.abs(right)}px`, height: `${Math.abs(down)}px` });
      this.element.append(lasso);
    };
    drag(event, stretch, () => {
      const caught = [...this.#cards].filter(([, card]) => overlap(card, lasso)).map(([id]) => id);
      lasso.remove();
      this.#model.select([...new Set([...this.#model.view.selected, ...caught])]);
    });
  }

  #onKey(event) {
    const model = this.#model;
    const id = event.target.dataset.id;
    const arrow = this.#arrows.find(({ element }) => element === event.target);
    if (event.altKey) return; // With an arrow, that is the browser's Back or Forward.
    if (arrow && [" ", "Enter"].includes(event.key)) this.#choose(arrow, event);
    else if (id && event.key === "Enter") this.#open(id);
    else if (id && event.key === " ") model.select([id], isAdding(event));
    else if (id && event.key in DIRECTIONS && event.shiftKey) this.#nudge(id, DIRECTIONS[event.key]);
    else if (id && event.key in DIRECTIONS) this.#focusNeighbour(id, DIRECTIONS[event.key]);
    else return;
    event.preventDefault();
  }

  #focusNeighbour(id, direction) {
    this.#cards.get(nearest(this.#model.level.cards, this.#card(id), direction)?.id)?.focus();
  }
}

function nameOf({ from, to, culprit }) {
  return `${from} ${to} ${culprit}`;
}

function newArrow(arrow, points) {
  const d = `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
  const paths = [svg("path", { d, class: "grip" }), svg("path", { d, class: "line" })];
  return { ...arrow, points, element: svg("g", { tabindex: 0, role: "button" }, svg("title"), paths) };
}

function nearest(cards, from, [right, down]) {
  const ahead = (card) => (card.x - from.x) * right + (card.y - from.y) * down;
  const cost = (card) => ahead(card) + 2 * Math.abs((card.x - from.x) * down + (card.y - from.y) * right);
  return cards.filter((card) => ahead(card) > 0).sort((a, b) => cost(a) - cost(b))[0];
}

function overlap(first, second) {
  const [a, b] = [first.getBoundingClientRect(), second.getBoundingClientRect()];
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}
