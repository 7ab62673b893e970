// The agents on this machine: connect one, disconnect it, or show the block to add by hand.

import { call } from "../lib/api.js";
import { openDialog, openForm, textField } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { badge, button, command, facts, hint, toast } from "../lib/widgets.js";
import { accessBadges, accessFields, accessIn } from "./access.js";

const port = Number(location.port || 80);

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
  const { title, grants, is_connected, other_vaults } = client;
  // What is wrong with another vault's entries is that vault's to show.
  const own = other_vaults.length ? [] : findings;
  const fault = own.find(({ is_fault }) => is_fault);
  const action = (label, run, style = "") => button(label, run, { class: style, "aria-label": `${label} ${title}` });
  const actions = [
    action("By hand", () => byHandForm(client, changed), "quiet"),
    !isByHandOnly && (fault || !is_connected) && action("Connect", () => connectForm(client, changed)),
    grants && action("Disconnect", () => disconnectForm(client, changed), "danger"),
  ];
  const state = fault ? [badge(fault.state, "bad"), hint(fault.detail)] : stateOf(client, own, isByHandOnly);
  return h(
    "div",
    { class: "client", "data-key": title },
    h("b", {}, title),
    h("div", { class: "badges" }, state),
    h("div", { class: "badges" }, actions),
  );
}

function stateOf({ grants, is_installed, is_connected, other_vaults, server }, findings, isByHandOnly) {
  if (is_connected) return badge(server === "muniment" ? "connected" : `connected as ${server}`, "good");
  const token = grants && badge("has a token");
  if (other_vaults.length) return [badge("uses another vault", "busy"), token, h("code", {}, other_vaults.join(", "))];
  if (findings.some((finding) => finding.server)) return [badge("set up another way"), token];
  return token || (!isByHandOnly && badge(is_installed ? "installed" : "not found"));
}

function connectForm(listed, changed) {
  const { client, title } = listed;
  const rule = { required: true, pattern: "[a-z][a-z0-9\\-]{0,17}", title: "Up to 18 small letters, digits or dashes" };
  const fields = [accessFields(listed), textField(`Its name in ${title}`, "server", listed.server, rule)];
  openForm(`Connect ${title}`, "Connect", fields, async (form, _, confirmed) => {
    const values = { client, port, server: form.get("server"), ...accessIn(form), confirmed };
    const { tools, warning } = await call("client_connect", values);
    changed();
    toast(`${title} is connected, with ${tools} tools. ${warning ?? "Restart it to load them."}`, "good");
  });
}

/** Looking changes nothing: a token is made only by the button that says so. */
async function byHandForm(listed, changed) {
  const { client, title, server, grants } = listed;
  const request = (values) => call("client_connect", { client, port, server, by_hand: true, ...values });
  const show = (result) => openDialog(`Set up ${title} by hand`, h("div", {}, accessBadges(result), blockOf(result)));
  if (grants) return show(await request());
  const fields = [blockOf(await request({ dry_run: true })), hint("It needs a token to work."), accessFields(listed)];
  return openForm(`Set up ${title} by hand`, "Make the token", fields, async (form, _, confirmed) => {
    show(await request({ ...accessIn(form), confirmed }));
    changed();
  });
}

function blockOf({ file, key, block }) {
  const place = facts([
    ["File", h("code", {}, file)],
    ["Key", h("code", {}, key)],
  ]);
  const text = command(block);
  text.classList.add("block");
  return [place, text];
}

function disconnectForm({ client, title, server, is_connected }, changed) {
  const config = is_connected ? "this vault's entries leave its config" : "its config stays as it is";
  const effect = hint(`Its token for this vault is revoked, and ${config}.`);
  openForm(`Disconnect ${title}?`, "Disconnect", effect, async () => {
    await call("client_disconnect", { client, server });
    changed();
  });
}
