// A surface that pans and zooms, by pointer, wheel, buttons and keys. It knows nothing of what lies on it.

import { h } from "./dom.js";
import { iconButton } from "./widgets.js";

const SMALLEST = 0.1;
const LARGEST = 2.5;
const MARGIN = 44;
const DRAG_THRESHOLD = 4;
const REST_MILLISECONDS = 200;
const KEY_STEPS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  /** Whether the person has panned or zoomed since the last fit. */
  isAdjusted = false;
  #box = null;
  #resting = 0;

  constructor(label, ...content) {
    this.world = h("div", { class: "world" }, content);
    this.controls = h(
      "div",
      { class: "zoom-controls" },
      iconButton("minus", "Zoom out", () => this.zoom(0.8)),
      iconButton("plus", "Zoom in", () => this.zoom(1.25)),
      iconButton("fit", "Fit to the window", () => this.fit()),
    );
    const attributes = { class: "viewport", tabindex: 0, role: "group", "aria-label": label };
    this.element = h("div", attributes, this.world, this.controls);
    this.element.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    this.element.addEventListener("pointerdown", (event) => this.#onPointerDown(event));
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    this.element.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && this.reveal(target));
    new ResizeObserver(() => this.isAdjusted || this.fit()).observe(this.element);
  }

  /** Say where the content is: at these centres, reaching this far around each. */
  frame(points, reachX, reachY) {
    const [xs, ys] = [points.map((point) => point.x), points.map((point) => point.y)];
    const [left, top] = [Math.min(...xs) - reachX, Math.min(...ys) - reachY];
    const [width, height] = [Math.max(...xs) + reachX - left, Math.max(...ys) + reachY - top];
    const isFirst = !this.#box;
    this.#box = points.length ? { left, top, width, height } : null;
    if (isFirst || !(this.isAdjusted || this.#showsEverything())) this.fit();
  }

  /** The next content is unrelated, so it gets fitted whatever the person did before. */
  startOver() {
    this.#box = null;
  }

  fit() {
    this.isAdjusted = false;
    const { clientWidth, clientHeight } = this.element;
    if (!this.#box || !clientWidth) return;
    const { left, top, width, height } = this.#box;
    const scale = Math.min((clientWidth - 2 * MARGIN) / width, (clientHeight - 3 * MARGIN) / height, 1.1);
    this.scale = Math.max(scale, SMALLEST);
    this.x = clientWidth / 2 - (left + width / 2) * this.scale;
    this.y = clientHeight / 2 - (top + height / 2) * this.scale;
    this.#apply();
    this.#rest();
  }

  pan(right, down) {
    this.x += right;
    this.y += down;
    this.isAdjusted = true;
    this.world.style.willChange = "transform";
    this.#apply();
    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => this.#rest(), REST_MILLISECONDS);
  }

  zoom(factor, aboutX = this.element.clientWidth / 2, aboutY = this.element.clientHeight / 2) {
    const change = Math.min(Math.max(this.scale * factor, SMALLEST), LARGEST) / this.scale;
    this.scale *= change;
    this.pan((aboutX - this.x) * (1 - change), (aboutY - this.y) * (1 - change));
  }

  /** Pan just enough to bring something on the surface into view. */
  reveal(target) {
    if (!this.world.contains(target)) return;
    const [inner, outer] = [target.getBoundingClientRect(), this.element.getBoundingClientRect()];
    const right = Math.max(outer.left + 16 - inner.left, 0) + Math.min(outer.right - 16 - inner.right, 0);
    const down = Math.max(outer.top + 16 - inner.top, 0) + Math.min(outer.bottom - 16 - inner.bottom, 0);
    if (right || down) this.pan(right, down);
  }

  /** Where on the surface a pointer is. */
  pointAt({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: (clientX - left - this.x) / this.scale, y: (clientY - top - this.y) / this.scale };
  }

  #showsEverything() {
    const { left, top, width, height } = this.#box ?? {};
    const [x, y] = [this.x + left * this.scale, this.y + top * this.scale];
    const [right, bottom] = [x + width * this.scale, y + height * this.scale];
    return x >= 0 && y >= 0 && right <= this.element.clientWidth && bottom <= this.element.clientHeight;
  }

  #apply() {
    this.world.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
  }

  /** During a gesture the browser only moves a picture of the surface. This has it drawn sharply again. */
  #rest() {
    this.world.style.willChange = "";
    this.world.style.setProperty("--scale", this.scale);
    this.element.classList.toggle("far", this.scale < 0.55);
  }

  #onWheel(event) {
    event.preventDefault();
    const { left, top } = this.element.getBoundingClientRect();
    const isZooming = event.ctrlKey || event.metaKey; // A pinch arrives as a wheel with Ctrl.
    const amount = Math.min(Math.max(event.deltaY, -30), 30);
    if (isZooming) this.zoom(Math.exp(-amount / 120), event.clientX - left, event.clientY - top);
    else this.pan(-event.deltaX, -event.deltaY);
  }

  #onPointerDown(event) {
    if (event.button === 2 || event.shiftKey || event.target.closest("button, a")) return;
    const { x, y } = this;
    drag(event, (right, down) => this.pan(x + right - this.x, y + down - this.y));
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.key in KEY_STEPS) this.pan(...KEY_STEPS[event.key].map((step) => step * 60));
    else if (event.key === "+" || event.key === "=") this.zoom(1.25);
    else if (event.key === "-") this.zoom(0.8);
    else if (event.key === "0") this.fit();
    else return;
    event.preventDefault();
  }
}

/** Follow a pointer from where it went down. A press that hardly moves stays a click, and calls neither function. */
export function drag(start, onMove, onEnd = () => {}) {
  const pressed = new AbortController();
  let isDragging = false;
  function move(event) {
    const [right, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
    isDragging ||= Math.hypot(right, down) > DRAG_THRESHOLD;
    if (isDragging) onMove(right, down);
  }
  function release() {
    pressed.abort();
    if (!isDragging) return;
    // The click that ends a drag must not select anything.
    const swallow = (event) => event.stopPropagation();
    addEventListener("click", swallow, { capture: true });
    setTimeout(() => removeEventListener("click", swallow, { capture: true }));
    onEnd();
  }
  addEventListener("pointermove", move, { signal: pressed.signal });
  addEventListener("pointerup", release, { signal: pressed.signal });
  addEventListener("pointercancel", release, { signal: pressed.signal });
}
