// What a token may do and what it hides, as badges and as the fields of a form.

import { checkField, longField } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { badge } from "../lib/widgets.js";

const GRANTS = { board: "May edit the board and commit agreements", propose: "May propose facts for you to approve" };

export function accessBadges({ grants, excluded_folders, sees_memory }) {
  const hidden = [...excluded_folders, ...(sees_memory ? [] : ["memory"])];
  return h(
    "div",
    { class: "badges" },
    badge("read"),
    grants.map((grant) => badge(grant, "plan")),
    hidden.map((what) => badge(`hides ${what}`, "busy")),
  );
}

export function accessFields({ grants, excluded_folders = [], sees_memory = true } = {}) {
  return [
    Object.entries(GRANTS).map(([grant, label]) => checkField(label, "grants", grant, grants?.includes(grant))),
    checkField("May read approved memory", "memory", "yes", sees_memory),
    longField("Folders to hide", "hidden", excluded_folders.join("\n"), { placeholder: "One a line, such as private" }),
  ];
}

export function accessIn(form) {
  const folders = form.get("hidden").split("\n");
  return {
    grants: form.getAll("grants"),
    sees_memory: form.has("memory"),
    excluded_folders: folders.map((folder) => folder.trim()).filter(Boolean),
  };
}
