// What this tab knows of the board, kept in step with the engine in both directions.

import { call } from "../lib/api.js";
import { remember, settle } from "../lib/routes.js";
import { sleep } from "../lib/timing.js";
import { toast } from "../lib/widgets.js";

export const LISTS = ["errors", "drift", "pending", "notes", "uninstructed"];
const RETRY_SECONDS = 1;

export class BoardModel extends EventTarget {
  map = null;
  level = null;
  matches = [];
  scopes = new Map();
  connections = new Map();
  /** Why the engine cannot be followed just now. */
  problem = null;
  #children = new Map();
  #findings = new Map();
  #tab = crypto.randomUUID();
  #reports = Promise.resolve();
  #refreshing = null;
  #seen = { version: "", steered: 0 };
  #signal;

  /** The signal says that the page has gone. */
  constructor(scope, signal) {
    super();
    this.#signal = signal;
    this.view = { scope: scope ?? null, query: "", selected: [] };
  }

  /** Follow the board for as long as the page is shown, starting at this item if there is one. */
  async follow(wanted) {
    const signal = this.#signal;
    const leave = () => call("tab_leave", { tab: this.#tab }, { keepalive: true }).catch(() => {});
    signal.addEventListener("abort", () => this.#reports.then(leave));
    addEventListener("pagehide", leave, { signal });
    addEventListener("focus", () => this.#report(), { signal });
    this.#report();
    while (!signal.aborted) {
      await this.#nextNews().catch((error) => this.#fail(error));
      if (this.problem) await sleep(RETRY_SECONDS);
      else if (wanted && !signal.aborted) {
        settle("board", { scope: this.#levelOf(wanted) });
        await this.goTo(wanted);
        wanted = null;
      }
    }
  }

  /** Run one of the board's operations, and show its effect without waiting for the news. */
  async act(operation, values) {
    const result = await call(operation, values);
    for (const warning of result?.warnings ?? []) toast(warning);
    await this.#refresh();
    return result;
  }

  /** Never fails: what cannot be fetched becomes the `problem`, and is tried again. */
  async look(changes) {
    const before = this.view;
    this.view = { ...before, ...changes };
    this.#report();
    await this.#catchUpWithView(before);
  }

  enter(scope) {
    return this.look({ scope, selected: [] });
  }

  select(ids, isAdding = false) {
    const { selected } = this.view;
    if (!isAdding) return this.look({ selected: ids });
    const others = selected.filter((id) => !ids.includes(id));
    return this.look({ selected: ids.every((id) => selected.includes(id)) ? others : [...others, ...ids] });
  }

  /** Select one item, at the level where it can be seen. */
  goTo(id) {
    return this.look({ scope: this.#levelOf(id), selected: [id] });
  }

  addToChat() {
    return this.#reports.then(() => call("tab_report", { tab: this.#tab, view: this.view, add_to_chat: true }));
  }

  item(id) {
    return this.scopes.get(id) ?? this.connections.get(id);
  }

  get selection() {
    return this.view.selected.map((id) => this.item(id)).filter(Boolean);
  }

  title(item) {
    const nameOf = (id) => this.scopes.get(id)?.name ?? id;
    return item.name ?? `${nameOf(item.from)} → ${nameOf(item.to)}`;
  }

  children(id) {
    return this.#children.get(id) ?? [];
  }

  /** The scope with everything inside it. */
  subtree(scope) {
    return [scope, ...this.children(scope.id).flatMap((child) => this.subtree(child))];
  }

  /** From the top down to the scope. */
  trail(id) {
    const scope = this.scopes.get(id);
    return scope ? [...this.trail(scope.parent), scope] : [];
  }

  findings(id) {
    return this.#findings.get(id) ?? [];
  }

  /** A connection is shown where it is, if it is drawn there, and otherwise beside the scope that it starts at. */
  #levelOf(id) {
    const isDrawn = this.level.arrows.some((arrow) => arrow.connections.includes(id));
    const scope = this.scopes.get(this.connections.get(id)?.from ?? id);
    return scope && !isDrawn ? scope.parent : this.view.scope;
  }

  async #nextNews() {
    const seen = this.#seen;
    const news = await call("tab_watch", { tab: this.#tab, view: this.view, ...seen }, { signal: this.#signal });
    this.#seen = { version: news.version, steered: news.steered };
    if (news.steered !== seen.steered) {
      const before = this.view;
      this.view = news.view;
      await this.#catchUpWithView(before);
    }
    if (news.version !== seen.version || this.problem) await this.#refresh();
  }

  async #catchUpWithView(before) {
    if (this.#signal.aborted) return;
    if (this.view.scope !== before.scope) {
      remember("board", { scope: this.view.scope });
      await this.#refresh();
      return;
    }
    if (this.view.query !== before.query) await this.#search().catch((error) => this.#fail(error));
    this.#announce();
  }

  async #search() {
    const { query } = this.view;
    const matches = query.trim() ? await call("board_search", { query }) : [];
    if (query === this.view.query) this.matches = matches;
  }

  /** Only the newest of several answers is taken, and every caller waits for that one. */
  async #refresh() {
    const refreshing = Promise.all([call("board_picture", { id: this.view.scope }), this.#search()]).then(
      ([picture]) => refreshing === this.#refreshing && this.#take(picture),
      (error) => refreshing === this.#refreshing && this.#fail(error),
    );
    this.#refreshing = refreshing;
    for (let awaited; awaited !== this.#refreshing;) await (awaited = this.#refreshing);
  }

  #fail(error) {
    this.problem = error;
    this.#announce();
  }

  #take({ map, level }) {
    Object.assign(this, { map, level, problem: null, view: { ...this.view, scope: level.scope } });
    this.scopes = new Map(map.scopes.map((scope) => [scope.id, scope]));
    this.connections = new Map(map.connections.map((connection) => [connection.id, connection]));
    this.#children = Map.groupBy(map.scopes, (scope) => scope.parent);
    const findings = LISTS.flatMap((list) => map[list].map((finding) => ({ ...finding, list })));
    this.#findings = Map.groupBy(findings, (finding) => finding.item);
    this.#announce();
  }

  #report() {
    // One after another, so that the newest view arrives last. `follow` tells of an engine that is gone.
    this.#reports = this.#reports.then(() => call("tab_report", { tab: this.#tab, view: this.view }).catch(() => {}));
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}
