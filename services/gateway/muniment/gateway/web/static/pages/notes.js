// The vault's notes as a graph, with the links and neighbours of whichever is picked.

import { call } from "../lib/api.js";
import { hrefOfFile, placeLink } from "../lib/citations.js";
import { fill, h, refill } from "../lib/dom.js";
import { guess } from "../lib/entries.js";
import { find, matchList } from "../lib/finder.js";
import { idParts, placeOf } from "../lib/ids.js";
import { entry, Limit, listing } from "../lib/lists.js";
import { live } from "../lib/live.js";
import { hrefOf, remember } from "../lib/routes.js";
import { badge, button, emptyState, hint, indexNotice, searchForm } from "../lib/widgets.js";
import { counted, number } from "../lib/words.js";
import { Constellation, hueOf } from "../pictures/constellation.js";

const TAGS_AT_FIRST = 24;

export function show(root, { note }) {
  const picture = new Constellation(pick);
  const [totals, overlay, overview] = [h("div"), h("div", { class: "overlay" }), h("div", { class: "stack" })];
  const details = h("div", { class: "stack" });
  const inspector = h(
    "aside",
    { class: "inspector", "aria-label": "Details", tabindex: -1, onclick },
    overview,
    details,
  );
  const toolbar = h(
    "header",
    { class: "toolbar" },
    h("h1", {}, "Notes"),
    totals,
    searchForm("Find a note", "", "Find", search),
  );
  root.classList.add("workspace");
  fill(root, toolbar, h("div", { class: "stage" }, picture.element, overlay), inspector);
  const limit = new Limit(() => reload());
  const reload = live(overview, () => call("vault_map_for_browser", { limit: limit.value }), drawMap);
  if (note) display(note);

  function drawMap(map) {
    picture.draw(map.graph);
    const { notes, links } = map.totals;
    const drawn = map.graph.nodes.length < notes ? ` The ${number(map.graph.nodes.length)} best linked are drawn.` : "";
    refill(totals, hint(`${counted(notes, "note")} and ${counted(links, "link")}.${drawn}`));
    const none = "Markdown, reStructuredText and other documents in the vault appear here, with their links.";
    refill(overlay, indexNotice(map.index), !notes && emptyState("notes", "No notes yet", none));
    return overviewOf(map, limit);
  }

  /** A link to a note keeps the picture, where following it would draw the page anew. */
  function onclick(event) {
    const link = event.target.closest(`a[href^="${hrefOf("notes")}?"]`);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    pick(new URLSearchParams(link.hash.split("?")[1]).get("note"));
  }

  function pick(id) {
    remember("notes", { note: id });
    if (inspector.contains(document.activeElement)) inspector.focus(); // The row that was pressed is about to go.
    display(id);
  }

  function display(id) {
    picture.mark(id);
    if (id) return showDetails((limit) => call("browse_note", { id, limit }), oneNote);
    overview.hidden = false;
    return fill(details);
  }

  function search(text) {
    const draw = (found, limit) => matchList(text, found, limit, (_, { id }) => hrefOfNote(id));
    showDetails((limit) => find(text, ["notes"], limit), draw);
  }

  function showDetails(fetch, draw) {
    const [part, limit] = [h("div", { class: "stack" }), new Limit(() => again())];
    overview.hidden = true;
    fill(
      details,
      button("← All notes", () => pick(null), { class: "link" }),
      part,
    );
    const again = live(
      part,
      () => fetch(limit.value),
      (answer) => draw(answer, limit),
    );
  }
}

function hrefOfNote(id) {
  return hrefOf("notes", { note: id });
}

function noteEntry({ id, title, lines, context }, ...marks) {
  const name = h("a", { class: "name", href: hrefOfNote(id) }, title ?? idParts(id).name);
  return entry(id, name, marks, placeLink(id, lines), context && h("blockquote", {}, context));
}

function overviewOf({ entry_points: hubs, topics, tags, orphans, totals }, limit) {
  const hub = ({ path, title, in_links: into, out_links: out }) =>
    noteEntry({ id: path, title }, badge(counted(into + out, "link")));
  const topic = ({ id, label, size, representative }) => {
    const attributes = { class: "row", href: hrefOfNote(representative), title: placeOf(representative) };
    return h("a", attributes, h("i", { class: `dot ${hueOf(id)}` }), h("span", {}, label), h("small", {}, size));
  };
  const tag = ({ tag, count }) => badge(`#${tag} ${count}`);
  return [
    listing("Start here", { items: hubs, total: hubs.length }, hub),
    listing("Topics", { items: topics, total: totals.clusters }, topic, { limit }),
    listing("Tags", { items: tags, total: totals.tags }, tag, { limit, unfolded: TAGS_AT_FIRST }),
    listing("Not linked", { items: orphans, total: totals.orphans }, (id) => noteEntry({ id }), { limit }),
  ];
}

function oneNote({ id, title, backlinks, outgoing, unlinked, near }, limit) {
  const neighbour = (note) => noteEntry(note, guess("inferred", "Its text is near this note's in meaning."));
  return [
    h("div", { class: "spread" }, h("h2", {}, title), h("a", { class: "read", href: hrefOfFile(id) }, "Read")),
    placeLink(id),
    listing("Linked from", backlinks, noteEntry, { limit, whenEmpty: "No note links to it." }),
    listing("Links to", outgoing, noteEntry, { limit, whenEmpty: "It links to no note." }),
    listing("Near in meaning", { items: near, total: near.length }, neighbour),
    listing("Mentioned without a link", unlinked, noteEntry, { limit }),
  ];
}
