// The dialogs that edit the board.

import { call } from "../lib/api.js";
import { checkField, choiceField, longField, openForm, textField } from "../lib/dialogs.js";
import { fill, h } from "../lib/dom.js";
import { aside, badge, hint, section, toast } from "../lib/widgets.js";
import { counted } from "../lib/words.js";

/** Edits a scope, or with none, proposes one at this level. */
export function scopeForm(model, scope = null) {
  const inside = new Set(scope ? model.subtree(scope).map(({ id }) => id) : []);
  const parents = [["", "The top level"], ...scopeOptions(model).filter(([id]) => !inside.has(id))];
  const template = templateFields(model, "scope", scope);
  const fields = [
    textField("Name", "name", scope?.name, { required: true, maxlength: 120 }),
    textField("Folder or file", "path", scope?.path, { placeholder: "src/billing, or empty if it has no code" }),
    choiceField("Inside", "parent", parents, (scope ? scope.parent : model.view.scope) ?? ""),
    template.elements,
    longField("Description", "description", scope?.description, { placeholder: "What is it for?" }),
  ];
  const read = (form) => ({ ...pick(form, "name", "path", "parent", "description"), ...template.values(form) });
  openForm(scope ? "Edit scope" : "Propose a scope", scope ? "Save" : "Propose", fields, async (form, initial) => {
    const saved = await (scope
      ? model.act("update_scope", { id: scope.id, ...edits(read(initial), read(form)) })
      : model.act("create_proposed_scope", read(form)));
    await model.goTo(saved.scope.id);
  });
}

/** Edits a connection, or with none, proposes one between the selected scopes. */
export function connectionForm(model, connection = null) {
  const options = scopeOptions(model);
  const likely = [...model.view.selected, ...model.level.cards.map((card) => card.id), ...model.scopes.keys()];
  const [first, second] = new Set(likely.filter((id) => model.scopes.has(id)));
  const template = templateFields(model, "connection", connection);
  const fields = [
    choiceField("From", "from", options, connection?.from ?? first),
    choiceField("To", "to", options, connection?.to ?? second),
    template.elements,
    textField("Label", "label", connection?.label, { maxlength: 120 }),
    longField("Description", "description", connection?.description),
  ];
  const [title, action] = connection ? ["Edit connection", "Save"] : ["Propose a connection", "Propose"];
  const read = (form) => ({ ...pick(form, "from", "to", "label", "description"), ...template.values(form) });
  openForm(title, action, fields, async (form, initial) => {
    const saved = await (connection
      ? model.act("update_connection", { id: connection.id, ...edits(read(initial), read(form)) })
      : model.act("create_connection", read(form)));
    await model.select([saved.connection.id]);
  });
}

export function discardForm(model, id) {
  const item = model.item(id);
  const scopes = model.scopes.has(id) ? model.subtree(item) : [];
  const ids = new Set(scopes.map((scope) => scope.id));
  const along = [...scopes.slice(1), ...model.map.connections.filter(({ from, to }) => ids.has(from) || ids.has(to))];
  const rows = along.map((each) => h("div", { class: "spread" }, model.title(each), badge(each.status)));
  const effect = [
    along.length > 0 && section("It takes along", along.length, h("div", { class: "scrolling", tabindex: 0 }, rows)),
    hint("No code is deleted. Only what was committed can be brought back."),
  ];
  openForm(`Discard ${model.title(item)}?`, "Discard", effect, () => model.act("board_discard", { id }));
}

export function templateForm(model) {
  const kinds = [
    ["scope", "Scopes"],
    ["connection", "Connections"],
  ];
  const fields = [
    textField("Id", "id", "", { required: true, placeholder: "worker" }),
    textField("Label", "label", "", { required: true, placeholder: "Background worker" }),
    choiceField("For", "applies_to", kinds, "scope"),
    longField("Description", "description"),
    longField("Fields", "fields", "", { placeholder: "queue\nthreads: number, required" }),
    hint("One field a line. After its name may come a colon, then `number`, `boolean` or `required`."),
  ];
  openForm("Add a template", "Add", fields, (form) => {
    const lines = form.get("fields").split("\n");
    const values = pick(form, "id", "label", "applies_to", "description");
    return model.act("create_template", { ...values, fields: lines.filter((line) => line.trim()).map(fieldOf) });
  });
}

export async function suggestionForm(model) {
  const { scopes, connections, uncovered, uncovered_files } = await call("suggest_map");
  if (!scopes.length) return toast("There is no code to draft a map from yet.");
  const rows = scopes.map((scope) =>
    h("div", { class: "spread" }, h("code", {}, scope.path), counted(scope.files, "file")),
  );
  const fields = [
    hint(`${counted(scopes.length, "scope")} and ${counted(connections.length, "connection")}, from the code graph.`),
    h("div", { class: "scrolling", tabindex: 0 }, rows),
    uncovered_files > 0 && aside(`It leaves out ${counted(uncovered_files, "file")}, in ${uncovered.join(", ")}.`),
    hint(
      "Each folder that is not generated gets a small `.muniment-scope.toml`. Nothing is committed, and what is on the board stays.",
    ),
  ];
  return openForm("A map drafted from the code", "Put it on the board", fields, () => model.act("adopt_map"));
}

export async function commitForm(model) {
  const plan = await call("commit_agreement", { message: "Preview", dry_run: true });
  const code = plan.files.filter((path) => !/^\.muniment\/|\/\.muniment-scope\.toml$/.test(path));
  const isComplete = plan.files.length === plan.totals.files;
  const row = (path) => {
    const label = [h("code", {}, path), plan.absorbed.includes(path) && badge("unexplained", "busy")];
    return isComplete ? checkField(label, "paths", path, true) : h("div", {}, label);
  };
  const leftOut = plan.left_out.map(({ path, reason }) => h("p", {}, h("code", {}, path), ` is left out: ${reason}.`));
  const fields = [
    longField("Message", "message", "", { required: true, placeholder: "What was agreed?" }),
    hint(
      `${counted(plan.totals.files, "file")} in all${isComplete ? "" : ", not all listed"}. The whole board always goes in.`,
    ),
    code.length > 0 && section("Code", null, h("div", { class: "scrolling" }, code.map(row))),
    leftOut,
    plan.warnings.map(hint),
  ];
  openForm("Commit an agreement", "Commit", fields, async (form) => {
    const paths = isComplete ? form.getAll("paths") : null;
    const { commit } = await model.act("commit_agreement", { message: form.get("message"), paths });
    if (commit) toast(`Agreed as \`${commit.slice(0, 8)}\`.`, "good");
    else toast("Nothing has changed, so nothing was committed.");
  });
}

/** The choice of a template, with inputs for the fields of whichever is chosen. */
function templateFields(model, kind, item) {
  const templates = model.map.templates.filter((template) => template.applies_to === kind);
  const inputs = h("div", { class: "fields" });
  const saved = new Map(Object.entries(item?.fields ?? {}));
  let fields = [];
  function choose(id) {
    fields = templates.find((template) => template.id === id)?.fields ?? [];
    fill(
      inputs,
      fields.map((field) => fieldInput(field, saved.get(field.name))),
    );
  }
  const chosen = item?.template ?? templates[0].id;
  const options = templates.map((template) => [template.id, template.label]);
  choose(chosen);
  return {
    elements: [
      choiceField("Template", "template", options, chosen, { onchange: (event) => choose(event.target.value) }),
      inputs,
    ],
    values: (form) => ({
      template: form.get("template"),
      fields: Object.fromEntries(fields.map((field) => [field.name, fieldValue(field, form, saved)])),
    }),
  };
}

function fieldInput({ name, type, required }, value) {
  if (type === "boolean") return checkField(name, `field:${name}`, "true", value === true);
  return textField(name, `field:${name}`, value, {
    required,
    type: type === "number" ? "number" : "text",
    step: "any",
  });
}

/** Null removes a field. A box that was never set and is not ticked stays unset, so that saving changes nothing. */
function fieldValue({ name, type, required }, form, saved) {
  const text = form.get(`field:${name}`);
  if (type === "boolean") return text ? true : required || saved.has(name) ? false : null;
  if (!text) return null;
  return type === "number" ? Number(text) : text;
}

function fieldOf(line) {
  const [name, rest = ""] = line.split(/[:,](.*)/);
  return { name: name.trim(), type: rest.match(/number|boolean/)?.[0] ?? "string", required: /required/.test(rest) };
}

function scopeOptions(model) {
  const label = (id) => model.trail(id).map((scope) => scope.name);
  return [...model.scopes.keys()].map((id) => [id, label(id).join(" / ")]).sort((a, b) => a[1].localeCompare(b[1]));
}

/** Only what the person changed is sent, since an agent may have edited the rest while the form was open. */
function edits(before, after) {
  const differing = (old, now) =>
    Object.fromEntries(Object.entries(now).filter(([name, value]) => value !== old[name]));
  const fields = after.template === before.template ? differing(before.fields, after.fields) : after.fields;
  return { ...differing(before, after), fields };
}

function pick(form, ...names) {
  return Object.fromEntries(names.map((name) => [name, form.get(name)]));
}
