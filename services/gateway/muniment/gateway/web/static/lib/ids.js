// A file is its root and its path, and a symbol is its id. Pages pass ids around, and take them apart only to show them.

import { vault } from "./live.js";

/** The parts of `sym://root/path#kind:name`. An id with no name stands for the file, and `file` is the file's id. */
export function idParts(id) {
  const [, root, path, kind, key] = id.match(/^sym:\/\/([^/]*)\/(.*?)(?:#([a-z_]+):(.*))?$/s) ?? [id, "", id];
  const name = key?.replace(/@\d+$/, "") ?? path.split("/").at(-1);
  return { root, path, kind: kind ?? "file", name, file: `sym://${root}/${path}` };
}

/** The id of the file that an answer cites. It names the root only in a vault that has several. */
export function citedId({ source, source_id }) {
  return `sym://${source_id || Object.keys(vault.roots)[0]}/${source}`;
}

export function hasSeveralRoots() {
  return Object.keys(vault.roots).length > 1;
}

/** A file's path, after its root if there are several. */
export function placeOf(id) {
  const { root, path } = idParts(id);
  return hasSeveralRoots() ? `${root} › ${path}` : path;
}

/** The first and last line of a span such as `3-9`. Both are 0 if there is none. */
export function spanOf(lines) {
  const [first, last] = String(lines ?? "")
    .split("-")
    .map(Number);
  return [first || 0, last || first || 0];
}
