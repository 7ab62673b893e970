// The state of the index, and who may reach the vault. Each panel is a module of `settings/`.

import { fill } from "../lib/dom.js";
import { pageHeader } from "../lib/widgets.js";
import { clientsPanel } from "../settings/clients.js";
import { indexPanel } from "../settings/index.js";
import { tokensPanel } from "../settings/tokens.js";

export function show(root, _, signal) {
  root.classList.add("column");
  let tokens = tokensPanel();
  const reloadTokens = () => tokens.replaceWith((tokens = tokensPanel()));
  fill(
    root,
    pageHeader("Status and settings", "What is indexed, and who may read it."),
    indexPanel(signal),
    clientsPanel(reloadTokens),
    tokens,
  );
}
