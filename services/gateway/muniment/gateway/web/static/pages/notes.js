// The vault's notes as a graph, with the links and neighbours of whichever is picked.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { remember } from "../lib/routes.js";
import {
  aside,
  badge,
  button,
  emptyState,
  folded,
  hint,
  indexNotice,
  load,
  searchForm,
  section,
} from "../lib/widgets.js";
import { counted } from "../lib/words.js";
import { constellation, hueOf } from "../pictures/constellation.js";

const MOST_TAGS = 24;

export async function show(root, { note }) {
  await load(root, async () => {
    const map = await call("vault_map_for_browser");
    if (map.totals.notes) return workspace(map, note);
    const text = "Markdown, reStructuredText and plain text files in the vault appear here, with their links.";
    return h("div", { class: "column" }, indexNotice(map.index), emptyState("notes", "No notes yet", text));
  });
}

function workspace(map, note) {
  const inspector = h("aside", { class: "inspector", "aria-label": "Details", tabindex: -1 });
  const titles = new Map(map.graph.nodes.map((node) => [node.id, node.label]));
  const [picture, mark] = constellation(map.graph, pick);
  const row = (path, detail) =>
    button([h("span", {}, titles.get(path) ?? path), h("small", {}, detail)], () => pick(path), {
      class: "row",
      title: path,
    });

  function pick(path) {
    remember("notes", { note: path });
    if (inspector.contains(document.activeElement)) inspector.focus(); // The row that was pressed is about to go.
    return display(path);
  }

  function display(path) {
    mark(path);
    if (!path) return fill(inspector, overview(map, row));
    const details = h("div", { class: "stack" });
    const back = button("← All notes", () => pick(null), { class: "link" });
    fill(inspector, back, details);
    const markIfStillShown = (id) => inspector.contains(details) && mark(id);
    return load(details, () => oneNote(path, titles, row, markIfStillShown));
  }

  function find(words) {
    const matches = ([path, title]) => `${path} ${title}`.toLowerCase().includes(words.toLowerCase());
    const found = [...titles].filter(matches).map(([path]) => path);
    if (found.length < 2) return pick(found[0] ?? words);
    const rows = found.map((path) => row(path));
    return fill(inspector, section("Matches", found.length, rows));
  }

  display(note);
  const { notes, links } = map.totals;
  const shown = titles.size < notes ? ` The ${titles.size} best linked are drawn.` : "";
  const totals = hint(`${counted(notes, "note")} and ${counted(links, "link")}.${shown}`);
  return h(
    "div",
    { class: "workspace" },
    h("header", { class: "toolbar" }, h("h1", {}, "Notes"), totals, searchForm("Find a note", "", "Find", find)),
    h("div", { class: "stage" }, picture, h("div", { class: "overlay" }, indexNotice(map.index))),
    inspector,
  );
}

function overview({ entry_points, topics, tags, orphans, totals }, row) {
  const topicRow = ({ id, label, size, representative }) =>
    fill(row(representative), h("i", { class: `dot ${hueOf(id)}` }), h("span", {}, label), h("small", {}, size));
  const tagBadges = tags.slice(0, MOST_TAGS).map(({ tag, count }) => badge(`#${tag} ${count}`));
  return [
    folded(
      "Start here",
      null,
      entry_points.map(({ path, in_links }) => row(path, `${in_links} in`)),
    ),
    folded("Topics", totals.clusters, topics.map(topicRow)),
    tags.length > 0 && section("Tags", null, h("div", { class: "badges" }, tagBadges)),
    folded(
      "Not linked",
      totals.orphans,
      orphans.map((path) => row(path)),
    ),
  ];
}

async function oneNote(note, titles, row, mark) {
  const [links, context] = await Promise.all([
    call("aingle_backlinks", { note }),
    call("aingle_note_context", { note }),
  ]);
  mark(links.note);
  const quoted = ({ path, context }) => [row(path), h("blockquote", {}, context)];
  const near = context.neighbors.map(({ path, already_linked }) => row(path, already_linked ? "linked" : null));
  const sections = [
    folded("Linked from", links.totals.backlinks, links.backlinks.map(quoted)),
    folded(
      "Links to",
      links.totals.outgoing,
      links.outgoing.map((path) => row(path)),
    ),
    folded("Near in meaning", null, near),
    folded(
      "Mentioned without a link",
      links.totals.unlinked,
      links.unlinked.map((path) => row(path)),
    ),
  ].filter(Boolean);
  const heading = h("div", {}, h("h2", {}, titles.get(links.note) ?? links.note), aside(links.note));
  return [heading, sections.length ? sections : hint("Nothing links to it, and it links to nothing.")];
}
