// Links that open a file in the person's editor. The choice of editor is this browser's own.

import { choiceField, openForm, textField } from "./dialogs.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { idParts } from "./ids.js";
import { vault } from "./live.js";
import { hint } from "./widgets.js";

const inPath = (scheme) => (path, line) => `${scheme}://file${path}:${line}`;
const EDITORS = {
  "VS Code": inPath("vscode"),
  Cursor: inPath("cursor"),
  Windsurf: inPath("windsurf"),
  Zed: inPath("zed"),
  "IntelliJ IDEA": (path, line) => `idea://open?file=${path}&line=${line}`,
  PyCharm: (path, line) => `pycharm://open?file=${path}&line=${line}`,
  Obsidian: (path) => `obsidian://open?path=${path}`,
};

export function editorLink(id, line, label = null) {
  const { root, path } = idParts(id);
  const segments = `${folderOf(root).replace(/\/$/, "")}/${path}`.toWellFormed().split("/");
  const href = EDITORS[editorName()](segments.map(encodeURIComponent).join("/"), line || 1);
  const title = `Open in ${editorName()}`;
  return h("a", { class: "editor", href, title, "aria-label": title }, icon("edit"), label);
}

export function editorName() {
  return Object.hasOwn(EDITORS, localStorage.editor) ? localStorage.editor : "VS Code";
}

export function editorForm(onChosen) {
  const names = Object.keys(EDITORS).map((name) => [name, name]);
  const roots = Object.keys(vault.roots);
  const rule = { required: true, pattern: "/.*", title: "An absolute path" };
  const fields = [
    choiceField("Editor", "editor", names, editorName()),
    roots.map((root) => textField(`Folder of ${root}`, `folder:${root}`, folderOf(root), rule)),
    hint("If Muniment runs in a container, give each folder as your editor sees it."),
  ];
  openForm("Open files in", "Save", fields, (form) => {
    localStorage.editor = form.get("editor");
    for (const root of roots) localStorage[folderKey(root)] = form.get(`folder:${root}`).trim();
    onChosen();
  });
}

function folderKey(root) {
  return `folder:${vault.roots[root]}`;
}

function folderOf(root) {
  return localStorage[folderKey(root)] ?? vault.roots[root] ?? "";
}
