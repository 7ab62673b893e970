// The tokens that agents connect with, and their grants.

import { call } from "../lib/api.js";
import { openDialog, openForm, textField } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { button, command, facts, hint } from "../lib/widgets.js";
import { day } from "../lib/words.js";
import { accessBadges, accessFields, accessIn } from "./access.js";

export async function tokenList(reload) {
  const tokens = await call("token_list");
  const advice = hint("Give each agent a token of its own. No token opens this page.");
  const create = button([icon("plus"), "New token"], () => tokenForm(reload));
  return [h("div", { class: "spread" }, advice, create), tokens.map((token) => tokenRow(token, reload))];
}

function tokenRow(token, reload) {
  const { name, created } = token;
  const change = () =>
    openForm(`Change ${name}`, "Save", accessFields(token), async (form, _, confirmed) => {
      await call("token_change", { name, ...accessIn(form), confirmed });
      reload();
    });
  const revoke = () =>
    openForm(`Revoke ${name}?`, "Revoke", hint("Whatever uses it is refused from its next request."), async () => {
      await call("token_revoke", { name });
      reload();
    });
  const actions = h(
    "div",
    { class: "badges" },
    button("Change", change, { "aria-label": `Change ${name}` }),
    button("Revoke", revoke, { class: "danger", "aria-label": `Revoke ${name}` }),
  );
  const made = h("small", {}, day(created));
  return h("div", { class: "token", "data-key": name }, h("b", {}, name), accessBadges(token), made, actions);
}

function tokenForm(reload) {
  const rule = {
    required: true,
    pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]{0,63}",
    title: "Letters, digits, dots and dashes",
  };
  const fields = [textField("Name", "name", "", { ...rule, placeholder: "editor" }), accessFields()];
  openForm("New token", "Create", fields, async (form) => {
    const { token } = await call("token_create", { name: form.get("name"), ...accessIn(form) });
    reload();
    const address = (path) => h("code", {}, location.origin + path);
    const endpoints = facts([
      ["Notes and memory", address("/mcp")],
      ["Code and board", address("/mcp-code")],
    ]);
    openDialog("Your new token", h("div", {}, hint("Copy it now: it is shown this once."), command(token), endpoints));
  });
}
