// Ask a question, and see the passages that an agent would get, with the verdict on them.

import { call } from "../lib/api.js";
import { citation, symbolLink } from "../lib/citations.js";
import { fill, h } from "../lib/dom.js";
import { decisionEntry, keyOf } from "../lib/entries.js";
import { live } from "../lib/live.js";
import { receiptButton } from "../lib/receipts.js";
import { go, hrefOf } from "../lib/routes.js";
import { badge, emptyState, hint, indexNotice, pageHeader, searchForm, section } from "../lib/widgets.js";

const CORPORA = {
  both: { title: "Both", operation: "ask", example: "How do retries work?" },
  notes: { title: "Notes", operation: "aingle_ground", example: "Why did we choose Postgres?" },
  code: { title: "Code", operation: "code_ask", example: "Where are retries handled?" },
};
const VERDICTS = {
  grounded: ["Grounded", "good", "These passages are likely to answer the question."],
  weak: ["Weak", "busy", "The answer may be here. Read these passages, and trust only what they state."],
  ungrounded: ["Ungrounded", "bad", "Nothing here answers this. Any passages below are only the nearest."],
};

export function show(root, { q: question, in: asked }) {
  const corpus = Object.hasOwn(CORPORA, asked) ? asked : "both";
  const search = searchForm("Ask a question", question, "Ask", (q) => go("ask", { q, in: corpus }));
  const choices = Object.entries(CORPORA).map(([name, { title }]) => {
    const link = h(
      "a",
      { href: hrefOf("ask", { q: question, in: name }), "aria-current": name === corpus && "true" },
      title,
    );
    search.addEventListener("input", ({ target }) => (link.href = hrefOf("ask", { q: target.value.trim(), in: name })));
    return link;
  });
  const results = h("div", { class: "stack" });
  root.classList.add("column");
  fill(
    root,
    pageHeader(
      "Ask",
      "Passages from the vault, word for word, each with its source and receipt.",
      h("nav", { class: "segments", "aria-label": "Where to look" }, choices),
    ),
    search,
    results,
  );
  if (!question)
    return fill(results, emptyState("ask", "What do you want to know?", `For example: “${CORPORA[corpus].example}”`));
  return live(results, () => call(CORPORA[corpus].operation, { question }), answer);
}

function answer({ groundedness, answer_context: passages, gaps, notices = [], index, also, answer: found }) {
  const [word, tone, meaning] = VERDICTS[groundedness];
  const verdict = h(
    "div",
    { class: `verdict ${tone}`, role: "status" },
    h("p", {}, h("b", {}, word), meaning),
    found && h("p", {}, h("q", {}, found.text), " ", citation({ ...found, lines: found.line })),
    [...gaps, ...notices].map((gap) => hint(gap.replace("Try code_ask.", "Choose Code above."))),
  );
  return [indexNotice(index), verdict, passages.map(passage), ...(also ? other(also) : [])];
}

function other(also) {
  const [, ...withoutNotice] = answer(also);
  return [h("h2", {}, "Also found"), ...withoutNotice];
}

function passage(cited) {
  const { text, date, relevance, provenance_anchor: anchor, symbol, decisions = [] } = cited;
  const score = badge(`relevance ${relevance.toFixed(2)}`);
  return h(
    "article",
    { class: "panel passage", "data-key": keyOf(cited) },
    h("header", {}, citation(cited), date && badge(date), symbol && symbolLink(symbol), score, receiptButton(anchor)),
    h("pre", { tabindex: 0 }, text),
    decisions.length > 0 && section("See also", null, decisions.map(decisionEntry)),
  );
}
