// Numbers, dates and ids as people read them.

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function day(timestamp) {
  return new Date(timestamp).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");
}

export function cited(source, lines) {
  const [first, last] = String(lines ?? "").split("-");
  return first ? `${source}:${first}${last && last !== first ? `–${last}` : ""}` : source;
}

/** The parts of `sym://root/path#kind:name`. An id with no name stands for the file. */
export function symbolParts(id) {
  const [, path, kind, name] = id.match(/^sym:\/\/[^/]*\/(.*?)(?:#([a-z_]+):(.*))?$/s) ?? [id, id];
  return { path, kind: kind ?? "file", name: name ?? path.split("/").at(-1) };
}
