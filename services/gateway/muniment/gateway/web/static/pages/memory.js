// Approved facts, and the proposals that wait for the owner. Approving needs the owner's key, so it is a command.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { badge, button, command, emptyState, hint, load, pageHeader, section } from "../lib/widgets.js";
import { capitalised, day } from "../lib/words.js";

const PAGE = 200;

export async function show(root) {
  const content = h("div", { class: "stack wide" });
  root.classList.add("column");
  fill(
    root,
    pageHeader("Memory", "Agents propose facts. Only you approve them, with your key, at a terminal."),
    content,
  );
  await load(content, () => memory(content, PAGE));
}

async function memory(content, limit) {
  const [queue, { facts, total }] = await Promise.all([
    call("memory_pending", { limit }),
    call("memory_facts", { limit }),
  ]);
  if (!queue.total && !total) {
    const text = "Add a fact yourself, or give an agent a token with the `propose` grant.";
    return emptyState("memory", "Nothing is remembered yet", text, command("muniment memory --help"));
  }
  const subjects = [...Map.groupBy(facts, (fact) => fact.subject)].map(([subject, lines]) =>
    h("div", { class: "panel" }, h("h2", {}, subject), lines.map(statement)),
  );
  const more = () => load(content, () => memory(content, limit + PAGE));
  return [
    section(
      "Waiting for you",
      queue.total,
      queue.total ? queue.pending.map(proposal) : hint("No proposal is waiting."),
    ),
    section("Facts", total, total ? subjects : hint("Nothing has been approved yet.")),
    Math.max(total, queue.total) > limit && button("Show more", more),
  ];
}

function statement({ text, type, actor, ts, is_in_conflict }) {
  const origin = h("small", {}, `${capitalised(type.split(".")[0])} · ${actor} · ${day(ts)} `);
  return h(
    "div",
    { class: "entry" },
    h("p", { class: "statement" }, text),
    h("div", {}, origin, is_in_conflict && badge("In conflict", "bad")),
  );
}

function proposal({ event, replaces, conflicts_with, approve_command }) {
  const related = (label, lines) => lines.map((line) => h("blockquote", {}, h("b", {}, `${label}: `), line.text));
  return h(
    "article",
    { class: "panel" },
    h("div", { class: "spread" }, h("h2", {}, event.subject), badge("Proposed", "plan")),
    statement(event),
    related("Replaces", replaces),
    related("Conflicts with", conflicts_with),
    command(approve_command),
  );
}
