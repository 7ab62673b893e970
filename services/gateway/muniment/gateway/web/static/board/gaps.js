// What the map does not say, although it is no drift: code in no scope, and dependencies with no connection.

import { h } from "../lib/dom.js";
import { button, hint } from "../lib/widgets.js";
import { cited, counted } from "../lib/words.js";

const LISTED = 100;
/** The panel is drawn anew after each change, and an open fold should stay open. */
const opened = new Set();

export function uncoveredList(model) {
  const entry = ({ path, files }) => {
    async function add() {
      const name = path
        .split("/")
        .at(-1)
        .replace(/(?<=.)\.\w+$/, "");
      const { scope } = await model.act("create_proposed_scope", { name, path });
      await model.act("set_scope_status", { id: scope.id, status: "built" });
    }
    const action = button("Add scope", add, { class: "link", "data-id": path });
    return h(
      "div",
      { class: "finding" },
      h("header", {}, h("code", {}, path), action),
      files > 1 && counted(files, "file"),
    );
  };
  const title = `In no scope: ${counted(model.map.totals.uncovered_files, "file")}`;
  return fold(title, "What these depend on is not checked.", model.map.uncovered, entry);
}

export function toleratedList(model, dependencies) {
  const entry = (dependency) => {
    const { from, to, example } = dependency;
    const declare = () => model.act("create_connection", { from, to, status: "built" });
    const action = button("Connect them", declare, { class: "link", "data-id": `${from} ${to}` });
    const header = h("header", {}, model.title(dependency), action);
    return h("div", { class: "finding" }, header, h("code", {}, cited(example.source, example.lines)));
  };
  const why = "These are in the code and have no connection. They are older than the board, so they are no drift.";
  return fold(`Tolerated dependencies: ${dependencies.length}`, why, dependencies, entry);
}

function fold(title, why, items, entry) {
  if (!items.length) return null;
  const rest = items.length > LISTED && hint(`And ${items.length - LISTED} more, which \`muniment board show\` lists.`);
  const content = h("div", {}, hint(why), items.slice(0, LISTED).map(entry), rest);
  const key = title.split(":")[0];
  const ontoggle = ({ target }) => (target.open ? opened.add(key) : opened.delete(key));
  return h("details", { class: "gaps", open: opened.has(key), ontoggle }, h("summary", {}, title), content);
}
