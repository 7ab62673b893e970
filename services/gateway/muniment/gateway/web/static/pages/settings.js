// The state of the index, and who may reach the vault. Each panel is a module of `settings/`.

import { fill, h } from "../lib/dom.js";
import { live, refreshAll } from "../lib/live.js";
import { pageHeader, section } from "../lib/widgets.js";
import { clientList } from "../settings/clients.js";
import { indexPanel } from "../settings/index.js";
import { tokenList } from "../settings/tokens.js";

export function show(root) {
  root.classList.add("column");
  const [clients, tokens] = [h("div", { class: "panel" }), h("div", { class: "panel" })];
  live(clients, () => clientList(refreshAll));
  live(tokens, () => tokenList(refreshAll));
  fill(
    root,
    pageHeader("Status and settings", "What is indexed, and who may read it."),
    indexPanel(),
    section("Agents", null, clients),
    section("Tokens", null, tokens),
  );
}
