// The state of the index, and who may reach the vault. Each panel is a module of `settings/`.

import { fill, h } from "../lib/dom.js";
import { load, pageHeader, section } from "../lib/widgets.js";
import { clientList } from "../settings/clients.js";
import { indexPanel } from "../settings/index.js";
import { tokenList } from "../settings/tokens.js";

export function show(root, _, signal) {
  root.classList.add("column");
  const [clients, tokens] = [h("div", { class: "panel" }), h("div", { class: "panel" })];
  // Connecting an agent makes a token, and revoking a token disconnects an agent.
  function reload() {
    load(clients, () => clientList(reload));
    load(tokens, () => tokenList(reload));
  }
  reload();
  fill(
    root,
    pageHeader("Status and settings", "What is indexed, and who may read it."),
    indexPanel(signal),
    section("Agents", null, clients),
    section("Tokens", null, tokens),
  );
}
