// The tokens that agents connect with, and their grants.

import { call } from "../lib/api.js";
import { checkField, openDialog, openForm, textField } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { badge, button, command, facts, hint } from "../lib/widgets.js";
import { day } from "../lib/words.js";

const GRANTS = { board: "May edit the board and commit agreements", propose: "May propose facts for you to approve" };

export async function tokenList(reload) {
  const tokens = await call("token_list");
  const advice = hint("Give each agent a token of its own. No token opens this page.");
  const create = button([icon("plus"), "New token"], () => tokenForm(reload));
  return [h("div", { class: "spread" }, advice, create), tokens.map((token) => tokenRow(token, reload))];
}

export function grantFields(held) {
  return Object.entries(GRANTS).map(([grant, label]) => checkField(label, "grants", grant, held.includes(grant)));
}

function tokenRow({ name, created, grants, excluded_folders, sees_memory }, reload) {
  const hidden = [...excluded_folders, ...(sees_memory ? [] : ["memory"])].map((what) =>
    badge(`hides ${what}`, "busy"),
  );
  const access = h(
    "div",
    { class: "badges" },
    badge("read"),
    grants.map((grant) => badge(grant, "plan")),
    hidden,
  );
  const revoke = () =>
    openForm(`Revoke ${name}?`, "Revoke", hint("Whatever uses it is refused from its next request."), async () => {
      await call("token_revoke", { name });
      reload();
    });
  const action = button("Revoke", revoke, { class: "danger", "aria-label": `Revoke ${name}` });
  return h("div", { class: "token" }, h("b", {}, name), access, h("small", {}, day(created)), action);
}

function tokenForm(reload) {
  const rule = {
    required: true,
    pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]{0,63}",
    title: "Letters, digits, dots and dashes",
  };
  const fields = [
    textField("Name", "name", "", { ...rule, placeholder: "editor" }),
    grantFields([]),
    checkField("May read approved memory", "memory", "yes", true),
    textField("Folders to hide", "hidden", "", { placeholder: "private, hr/reviews" }),
  ];
  openForm("New token", "Create", fields, async (form) => {
    const hidden = form.get("hidden").split(",");
    const { token } = await call("token_create", {
      name: form.get("name"),
      grants: form.getAll("grants"),
      sees_memory: form.has("memory"),
      excluded_folders: hidden.map((folder) => folder.trim()).filter(Boolean),
    });
    reload();
    const address = (path) => h("code", {}, location.origin + path);
    const endpoints = facts([
      ["Notes and memory", address("/mcp")],
      ["Code and board", address("/mcp-code")],
    ]);
    openDialog("Your new token", h("div", {}, hint("Copy it now: it is shown this once."), command(token), endpoints));
  });
}
