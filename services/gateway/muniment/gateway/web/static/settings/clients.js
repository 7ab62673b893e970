// The agents on this machine: connect one, disconnect it, or show the block to add by hand.

import { call } from "../lib/api.js";
import { openDialog, openForm } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { badge, button, command, facts, hint, toast } from "../lib/widgets.js";
import { grantFields } from "./tokens.js";

/** `changed` is called when a token was made or revoked. */
export async function clientList(changed) {
  const [{ clients, is_by_hand_only }, findings] = await Promise.all([call("client_list"), call("client_check")]);
  const rows = clients.map((client) => {
    const own = findings.filter((finding) => finding.client === client.client);
    return clientRow(client, own, is_by_hand_only, changed);
  });
  const advice = is_by_hand_only
    ? "Muniment runs in a container, so add each block yourself."
    : "Connect gives an agent a token and edits its config, after a backup.";
  return [hint(advice), rows];
}

function clientRow(client, findings, isByHandOnly, changed) {
  const { title, grants, is_installed } = client;
  const entries = findings.filter(({ server }) => server);
  const fault = findings.find(({ is_fault }) => is_fault);
  let state = badge(is_installed ? "installed" : "not found");
  if (fault) state = [badge(fault.state, "bad"), hint(fault.detail)];
  else if (entries.length) state = badge(grants ? "connected" : "connected another way", "good");
  else if (isByHandOnly) state = grants && badge("has a token");

  const action = (label, run, style = "") => button(label, run, { class: style, "aria-label": `${label} ${title}` });
  const actions = [
    action("By hand", () => connectForm(client, true, changed), "quiet"),
    !isByHandOnly &&
      (fault || !grants || !entries.length) &&
      action("Connect", () => connectForm(client, false, changed)),
    grants && action("Disconnect", () => disconnectForm(client, changed), "danger"),
  ];
  const buttons = h("div", { class: "badges" }, actions);
  return h("div", { class: "client" }, h("b", {}, title), h("div", { class: "badges" }, state), buttons);
}

function connectForm({ client, title, grants }, byHand, changed) {
  openForm(`Connect ${title}`, byHand ? "Show the block" : "Connect", grantFields(grants ?? []), async (form) => {
    const port = Number(location.port || 80);
    const result = await call("client_connect", { client, port, by_hand: byHand, grants: form.getAll("grants") });
    changed();
    if (result.block) showBlock(result);
    else toast(`${title} is connected, with ${result.tools} tools. ${result.warning ?? "Restart it to load them."}`);
  });
}

function showBlock({ title, file, key, block, problem }) {
  const place = facts([
    ["File", h("code", {}, file)],
    ["Key", h("code", {}, key)],
  ]);
  const text = command(block);
  text.classList.add("block");
  openDialog(`Set up ${title} by hand`, h("div", {}, problem && hint(problem), place, text));
}

function disconnectForm({ client, title }, changed) {
  const effect = hint("Its token is revoked, and our entries leave its config.");
  openForm(`Disconnect ${title}?`, "Disconnect", effect, async () => {
    await call("client_disconnect", { client });
    changed();
  });
}
