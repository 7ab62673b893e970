// Numbers, dates and names as people read them.

export function number(count) {
  return count.toLocaleString("en");
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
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
