// The work tree against a commit: what changed, what that broke, the tests to run and the docs to revisit.

import { call } from "../lib/api.js";
import { citation, commitId, hrefOfCited, placeLink, symbolLink } from "../lib/citations.js";
import { openDialog } from "../lib/dialogs.js";
import { fill, h } from "../lib/dom.js";
import { keyOf, mentionEntry, stepEntry, uncertainMark } from "../lib/entries.js";
import { hasSeveralRoots, idParts, placeOf } from "../lib/ids.js";
import { entry, Limit, listing } from "../lib/lists.js";
import { live } from "../lib/live.js";
import { go } from "../lib/routes.js";
import {
  allClear,
  aside,
  badge,
  button,
  command,
  figure,
  hint,
  indexNotice,
  pageHeader,
  prose,
  searchForm,
} from "../lib/widgets.js";
import { counted } from "../lib/words.js";

const UNFOLDED = 10;
const CHANGE_TONES = { removed: "bad", renamed: "busy", moved: "busy", signature: "busy", added: "good" };
const WHAT_HAPPENED = { signature: "has a new signature", changed: "has changed" };

export function show(root, { base = "HEAD" }) {
  const results = h("div", { class: "stack wide" });
  const against = searchForm("Compare with a git revision, such as main...", base, "Compare", (base) =>
    go("review", { base }),
  );
  root.classList.add("column");
  fill(root, pageHeader("Review", "What the work tree changes, and what follows from that."), against, results);
  const limit = new Limit(() => reload());
  const reload = live(
    results,
    () => call("review_report", { base, limit: limit.value }),
    (review) => reviewOf(review, base, limit),
  );
}

function reviewOf(review, base, limit) {
  const { totals, index, notices = [] } = review;
  const remarks = [...review.limits, ...notices].map(hint);
  if (!("changed" in totals)) return [indexNotice(index), remarks];
  const isQuiet = !Object.values(totals).some(Boolean);
  const footer = h(
    "div",
    {},
    aside("Compared with ", hasSeveralRoots() ? `${base} in each root` : commitId(review.base), "."),
    remarks,
  );
  if (isQuiet) return [indexNotice(index), allClear("The work tree changes no code."), footer];

  function list(title, name, draw, options = {}, ...more) {
    const listed = { items: review[name], total: totals[name] };
    const content = listing(title, listed, draw, { limit, unfolded: UNFOLDED, ...options });
    return content && h("div", { class: "panel" }, content, more);
  }
  const figures = [figure(totals.changed, "change"), figure(totals.broken, "broken use"), figure(totals.tests, "test")];
  const run = totals.tests > 0 && button("How to run them", () => showArguments(base));
  return [
    indexNotice(index),
    h("div", { class: "figures" }, figures, figure(totals.docs, "doc")),
    list("Broken", "broken", brokenEntry, { whenEmpty: "No broken use was found." }),
    list("Changed", "changed", changedEntry),
    list("Tests to run", "tests", testEntry, { whenEmpty: "No test is known to reach this change." }, run),
    list("Docs to revisit", "docs", docEntry, { whenEmpty: "No note is known to speak of what changed." }),
    list("Still mentioned", "mentions", mentionEntry, {
      about: "These lines hold a name that is gone, and may mean it.",
    }),
    list("Depends on the change", "callers", stepEntry),
    footer,
  ];
}

function brokenEntry(broken) {
  const key = `${keyOf(broken)} ${broken.symbol}`;
  return entry(key, citation(broken), uncertainMark(broken.uncertain), h("p", {}, prose(broken.reason)));
}

function changedEntry({ id, change, lines, previous }) {
  const place = change === "removed" ? h("small", {}, placeOf(id)) : placeLink(id, lines);
  const before = previous && h("small", {}, `was ${idParts(previous).name} in ${placeOf(previous)}`);
  return entry(id, symbolLink(id), badge(change, CHANGE_TONES[change]), place, before);
}

function testEntry(test) {
  return stepEntry(test, test.measured && badge("measured", "good"), !test.depth && badge("changed or broken", "busy"));
}

function docEntry(doc) {
  const { symbol, reason, decision, edited } = doc;
  const name = decision ? h("a", { class: "name", href: hrefOfCited(doc) }, decision) : citation(doc);
  const marks = [decision && badge("decision", "plan"), edited && badge("already edited", "good")];
  const why = h("p", {}, symbolLink(symbol), ` ${WHAT_HAPPENED[reason] ?? `was ${reason}`}.`);
  return entry(`${keyOf(doc)} ${symbol}`, name, marks, decision && citation(doc), why);
}

function showArguments(base) {
  const content = openDialog("Run the tests").appendChild(h("div"));
  live(content, () => call("review_tests", { base }), draw);

  function draw({ arguments: byRunner, left_out: leftOut }) {
    return [
      hint("Give these to each runner in the vault's folder. `muniment review --tests` prints the same."),
      Object.entries(byRunner).map(([runner, words]) => command(words.map(quotedForShell).join(" "), runner)),
      leftOut > 0 &&
        hint(`\`--all\` adds ${counted(leftOut, "test")} that could reach the change, but probably will not.`),
    ];
  }
}

function quotedForShell(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
