// Approved facts, their conflicts, and the proposals that wait. Deciding needs the owner's key, so it is a command.

import { call } from "../lib/api.js";
import { spelledOut } from "../lib/characters.js";
import { fill, h } from "../lib/dom.js";
import { cut, Limit } from "../lib/lists.js";
import { live } from "../lib/live.js";
import { hrefOf } from "../lib/routes.js";
import { badge, command, emptyState, hint, pageHeader, section } from "../lib/widgets.js";
import { capitalised, day } from "../lib/words.js";

export function show(root) {
  const content = h("div", { class: "stack wide" });
  root.classList.add("column");
  fill(
    root,
    pageHeader("Memory", "Agents propose facts. Only you approve them, with your key, at a terminal."),
    content,
  );
  const limit = new Limit(() => reload());
  const reload = live(
    content,
    () => fetchMemory(limit.value),
    (answers) => memory(...answers, limit),
  );
}

function fetchMemory(limit) {
  return Promise.all([call("memory_pending", { limit }), call("memory_conflicts"), call("memory_facts", { limit })]);
}

function memory(queue, conflicts, { facts, total }, limit) {
  if (!queue.total && !total) {
    const text = "Add a fact yourself, or give an agent a token with the `propose` grant.";
    return emptyState("memory", "Nothing is remembered yet", text, command("muniment memory --help"));
  }
  const subjects = [...Map.groupBy(facts, (fact) => fact.subject)].map(([subject, lines]) =>
    h("div", { class: "panel" }, h("h2", {}, spelledOut(subject)), lines.map(fact)),
  );
  const waiting = [queue.pending.map(proposal), cut(queue.pending.length, queue.total, limit)];
  return [
    section("Waiting for you", queue.total, queue.total ? waiting : hint("No proposal is waiting.")),
    conflicts.length > 0 && section("Conflicts", conflicts.length, conflicts.map(conflict)),
    section(
      "Facts",
      total,
      total ? [subjects, cut(facts.length, total, limit)] : hint("Nothing has been approved yet."),
    ),
  ];
}

export function origin({ type, actor, ts }) {
  return h("small", {}, `${capitalised(type.split(".")[0])} · `, spelledOut(actor), ` · ${day(ts)}`);
}

function statement(line, ...marks) {
  const text = h("p", { class: "statement" }, spelledOut(line.text));
  return h(
    "article",
    { class: "entry", "data-key": line.id },
    text,
    h("div", { class: "badges" }, origin(line), marks),
  );
}

function fact(line) {
  const open = h("a", { href: hrefOf("decision", { id: line.id }) }, "Open");
  return statement(line, line.is_in_conflict && badge("In conflict", "bad"), open);
}

function conflict(rivals) {
  const choices = rivals.map((line) => [
    statement(line),
    command(`muniment memory resolve ${line.id}`, "To keep this one"),
  ]);
  return h("div", { class: "panel conflict" }, h("h2", {}, spelledOut(rivals[0].subject)), choices);
}

function proposal({ event, replaces, conflicts_with: rivals, approve_command: approve }) {
  const related = (label, lines) =>
    lines.map(({ text }) => h("blockquote", {}, h("b", {}, `${label}: `), spelledOut(text)));
  return h(
    "div",
    { class: "panel proposal", "data-key": event.id },
    h("div", { class: "spread" }, h("h2", {}, spelledOut(event.subject)), badge("Proposed", "plan")),
    statement(event),
    related("Replaces", replaces),
    related("Conflicts with", rivals),
    command(approve, "To approve"),
    rivals.length > 0 && command(`${approve} --replace`, "To approve it instead"),
    command(`muniment memory reject ${event.id}`, "To reject"),
  );
}
