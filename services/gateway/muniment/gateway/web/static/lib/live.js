// Keep what is on the screen in step with the vault. One poll asks whether anything has changed, and each live part of
// the page then loads itself again.

import { call } from "./api.js";
import { fill } from "./dom.js";
import { redraw } from "./redraw.js";
import { sleep } from "./timing.js";
import { errorState, loadingState } from "./widgets.js";

export const CONDITION_TONES = { ready: "good", working: "busy", failed: "bad" };
const POLL_SECONDS = 1;

/** The latest answer of `vault_glance`. */
export const vault = { roots: {} };

const parts = new Set();
const listeners = new Set();
/** The vault may come back to a version, as when a stage starts and ends. This only ever grows. */
let changes = 0;
let polling = null;

/**
 * Fill an element with `draw(await fetch())`, now and after each change to the vault, for as long as it is on the page.
 * The scroll position, the focus, open folds and what was typed are kept. Without `draw`, `fetch` gives the content.
 * Returns a function that loads it again at once.
 */
export function live(element, fetch, draw = null) {
  const part = new LivePart(element, fetch, draw);
  parts.add(part);
  fill(element, loadingState());
  part.load();
  return () => part.load();
}

/** After the page itself has changed something, this spares it the wait for the next poll. */
export function refreshAll() {
  return Promise.all(shownParts().map((part) => part.load()));
}

/** `listener` is given each glance at the vault, or null while the engine does not answer. */
export function onGlance(listener) {
  listeners.add(listener);
}

/** Resolves once the vault has first been looked at. A hidden tab asks nothing until it is shown again. */
export function followVault() {
  async function poll() {
    for (;;) {
      await sleep(POLL_SECONDS);
      while (document.hidden)
        await new Promise((resume) => addEventListener("visibilitychange", resume, { once: true }));
      if (document.querySelector("main:not(.signed-out)")) await glance();
    }
  }
  if (polling) return null;
  // What the engine does not watch, such as an agent's config, is most often changed in another window.
  addEventListener("focus", refreshAll);
  polling = poll();
  return glance();
}

async function glance() {
  const answer = await call("vault_glance").catch(() => null);
  if (answer && answer.version !== vault.version) changes++;
  Object.assign(vault, answer);
  for (const listener of listeners) listener(answer);
  if (answer) for (const part of shownParts()) part.catchUp();
}

function shownParts() {
  for (const part of parts) if (!part.element.isConnected) parts.delete(part);
  return [...parts];
}

class LivePart {
  #fetch;
  #draw;
  #loadedAt = null;
  #shown = null;
  #latestLoad = 0;
  #restsUntil = 0;

  constructor(element, fetch, draw) {
    this.element = element;
    this.#fetch = fetch;
    this.#draw = draw;
  }

  catchUp() {
    if (this.#loadedAt !== changes && performance.now() >= this.#restsUntil) this.load();
  }

  async load() {
    const [number, started] = [++this.#latestLoad, performance.now()];
    this.#loadedAt = changes;
    this.#restsUntil = Infinity;
    try {
      const answer = await this.#fetch();
      if (number === this.#latestLoad) this.#show(answer);
    } catch (error) {
      if (number === this.#latestLoad) this.#fail(error);
    }
    // While the vault keeps changing, a slow page leaves the engine half its time.
    if (number === this.#latestLoad) this.#restsUntil = 2 * performance.now() - started;
  }

  #show(answer) {
    const digest = this.#draw ? JSON.stringify([answer, vault.roots]) : "";
    if (digest && digest === this.#shown) return;
    redraw(this.element, () => (this.#draw ? this.#draw(answer) : answer));
    this.#shown = digest;
  }

  /** While the engine does not answer, the frame says so, and what was last known stays. */
  #fail(error) {
    if (error.isUnanswered) this.#loadedAt = null;
    if (error.isUnanswered && this.#shown !== null) return;
    this.#shown = null;
    redraw(this.element, () => errorState(error, () => this.load()));
  }
}
