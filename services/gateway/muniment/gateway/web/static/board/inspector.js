// The panel beside the canvas: what is selected, or with nothing selected, what needs attention.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { cut } from "../lib/lists.js";
import { receiptButton } from "../lib/receipts.js";
import { badge, button, facts, hint, section } from "../lib/widgets.js";
import { capitalised, cited, counted, day, number } from "../lib/words.js";
import { HEADINGS, findingEntry } from "./findings.js";
import { connectionForm, discardForm, scopeForm } from "./forms.js";
import { toleratedList, uncoveredList } from "./gaps.js";
import { LISTS } from "./model.js";

const LISTED = 50;

export function inspect(model) {
  const { selection, view } = model;
  if (selection.length > 1) return several(model, selection);
  if (selection.length)
    return model.scopes.has(selection[0].id) ? scope(model, selection[0]) : connection(model, selection[0]);
  return view.query.trim() ? searchResults(model) : overview(model);
}

function overview(model) {
  const { map } = model;
  const here = model.scopes.get(model.view.scope);
  const totals = `${counted(map.totals.scopes, "scope")} and ${counted(map.totals.connections, "connection")}.`;
  const building = [...map.scopes, ...map.connections].filter((item) => item.building);
  const lists = LISTS.filter((list) => map[list].length).map((list) => {
    const entries = map[list].slice(0, LISTED).map((finding) => {
      const item = model.item(finding.item);
      const link = item && button(model.title(item), () => model.goTo(item.id), { class: "link", "data-id": item.id });
      return findingEntry(finding, list, link);
    });
    return section(HEADINGS[list], map[list].length, entries, cut(entries.length, map[list].length));
  });
  const hasGaps = map.uncovered.length + map.tolerated.length > 0;
  const isAllClear = map.scopes.length > 0 && !lists.length && map.index.ready;
  return [
    h("h2", {}, here?.name ?? "Overview"),
    h("p", { class: "description" }, here ? here.description : totals),
    isAllClear &&
      h(
        "p",
        { class: "all-clear" },
        icon("check"),
        hasGaps ? "No drift, but the map has gaps." : "The code and the map agree.",
      ),
    building.length > 0 && section("Being built", building.length, rows(model, building)),
    lists,
    uncoveredList(model),
    toleratedList(model, map.tolerated),
    section("Last agreement", null, agreement(map.agreement)),
    section("Key", null, legend()),
  ];
}

function agreement(agreed) {
  if (!agreed) return hint("None yet. Commit one, and later changes to the code are checked against it.");
  const when = h("span", { class: "hint" }, h("code", {}, agreed.commit.slice(0, 8)), ` on ${day(agreed.time)}`);
  return [h("p", {}, agreed.summary), h("div", { class: "spread" }, when, receiptButton(agreed.provenance_anchor))];
}

function legend() {
  const states = ["built", "proposed", "building", "drifted"];
  const swatches = states.map((state) => h("span", {}, h("i", { class: `swatch ${state}` }), capitalised(state)));
  return [
    h("div", { class: "legend" }, swatches),
    hint("Double-click or `Enter` opens a scope, and `Backspace` leaves it. `Shift` selects several."),
  ];
}

function searchResults(model) {
  const found = model.matches.map((id) => model.item(id)).filter(Boolean);
  return section("Matches", found.length, found.length ? rows(model, found) : hint("No scope has those words."));
}

function several(model, items) {
  return [
    h("h2", {}, `${items.length} selected`),
    hint("Add to chat hands these to your agent, with the connections among them."),
    rows(model, items),
  ];
}

function scope(model, item) {
  const children = model.children(item.id);
  const uses = model.map.connections.filter((each) => each.from === item.id);
  const usedBy = model.map.connections.filter((each) => each.to === item.id);
  const listed = (title, items) => items.length > 0 && section(title, items.length, rows(model, items));
  return [
    details(model, item, "scope", [
      ["Path", item.path && h("code", {}, item.path)],
      ["Files", item.path && number(item.files)],
    ]),
    listed("Inside", children),
    listed("Uses", uses),
    listed("Used by", usedBy),
    toleratedList(
      model,
      model.map.tolerated.filter(({ from, to }) => from === item.id || to === item.id),
    ),
  ];
}

function connection(model, item) {
  const evidence = item.evidence.map((each) =>
    h("div", { class: "evidence" }, h("code", {}, cited(each.source, each.lines)), h("code", {}, `→ ${each.target}`)),
  );
  const more = item.evidence_count - evidence.length;
  return [
    details(model, item, "connection", [["Label", item.label]]),
    section(
      "Evidence in code",
      item.evidence_count,
      evidence.length ? evidence : hint("No import or call leads from one end to the other."),
      more > 0 && hint(`And ${counted(more, "more pair")} of files.`),
    ),
  ];
}

function details(model, item, kind, particulars) {
  const template = model.map.templates.find((each) => each.id === item.template);
  const fields = Object.entries(item.fields).map(([name, value]) => [name, String(value)]);
  return [
    h("h2", {}, model.title(item)),
    h("div", { class: "badges" }, stateBadge(item), item.building && badge(`by ${item.builder}`)),
    item.description && h("p", { class: "description" }, item.description),
    facts([["Template", template?.label ?? item.template], ...particulars, ...fields, ["Id", h("code", {}, item.id)]]),
    h("div", { class: "actions" }, actions(model, item, kind)),
    model.findings(item.id).map((finding) => findingEntry(finding, finding.list, declareButton(model, finding))),
  ];
}

function declareButton(model, { item, target }) {
  const declare = () => model.act("create_connection", { from: item, to: target, status: "built" });
  return target && button("Connect them", declare, { class: "link", "data-id": target });
}

function actions(model, { id, status, building }, kind) {
  const act = (label, operation, values, attributes) =>
    button(label, () => model.act(operation, { id, ...values }), attributes);
  const isProposed = status === "proposed";
  const needsFlip =
    isProposed || building || model.findings(id).some((finding) => finding.list !== "errors" && !finding.target);
  return [
    needsFlip && act("Mark built", `set_${kind}_status`, { status: "built" }, { class: "primary" }),
    act(building ? "Stop building" : "Start building", `set_${kind}_building`, { building: !building }),
    button("Edit", () => (kind === "scope" ? scopeForm : connectionForm)(model, model.item(id))),
    kind === "scope" && button("Open", () => model.enter(id)),
    !isProposed && act("Back to proposed", `set_${kind}_status`, { status: "proposed" }),
    button("Discard", () => discardForm(model, id), { class: "danger" }),
  ];
}

function stateBadge({ status, building }) {
  return building ? badge("Building", "busy") : status === "built" ? badge("Built", "good") : badge("Proposed", "plan");
}

function rows(model, items) {
  const row = (item) => {
    const mark =
      item.building || item.status === "proposed" ? stateBadge(item) : h("small", {}, item.path ?? item.label);
    const content = [icon(item.name ? item.template : "connect"), h("span", {}, model.title(item)), mark];
    return button(content, () => model.goTo(item.id), { class: "row", "data-id": item.id });
  };
  return [items.slice(0, LISTED).map(row), cut(LISTED, items.length)];
}
