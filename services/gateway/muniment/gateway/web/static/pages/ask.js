// Ask a question, and see the passages that an agent would get, with the verdict on them.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { receiptButton } from "../lib/receipts.js";
import { go, hrefOf } from "../lib/routes.js";
import { aside, badge, emptyState, hint, indexNotice, load, pageHeader, searchForm } from "../lib/widgets.js";
import { cited, symbolParts } from "../lib/words.js";

const SHELVES = {
  both: { title: "Both", operation: "ask", example: "How do retries work?" },
  notes: { title: "Notes", operation: "aingle_ground", example: "Why did we choose Postgres?" },
  code: { title: "Code", operation: "code_ask", example: "Where are retries handled?" },
};
const VERDICTS = {
  grounded: ["Grounded", "good", "These passages are likely to answer the question."],
  weak: ["Weak", "busy", "The answer may be here. Read these passages, and trust only what they state."],
  ungrounded: ["Ungrounded", "bad", "Nothing here answers this. Any passages below are only the nearest."],
};

export async function show(root, { q: question, in: asked }) {
  const shelf = Object.hasOwn(SHELVES, asked) ? asked : "both";
  const search = searchForm("Ask a question", question, "Ask", (q) => go("ask", { q, in: shelf }));
  const choices = Object.entries(SHELVES).map(([name, { title }]) => {
    const link = h(
      "a",
      { href: hrefOf("ask", { q: question, in: name }), "aria-current": name === shelf && "true" },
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
    return fill(results, emptyState("ask", "What do you want to know?", `For example: “${SHELVES[shelf].example}”`));
  return load(results, async () => answer(await call(SHELVES[shelf].operation, { question })));
}

function answer({ groundedness, answer_context: passages, gaps, index, also }) {
  const [word, tone, meaning] = VERDICTS[groundedness];
  const verdict = h(
    "div",
    { class: `verdict ${tone}`, role: "status" },
    h("p", {}, h("b", {}, word), meaning),
    gaps.map(hint),
  );
  return [indexNotice(index), verdict, passages.map(passage), ...(also ? other(also) : [])];
}

function other(also) {
  const [, ...withoutNotice] = answer(also);
  return [h("h2", {}, "Also found"), ...withoutNotice];
}

function passage({ text, source, lines, part, relevance, provenance_anchor, symbol, decisions = [] }) {
  const link = symbol && h("a", { href: hrefOf("symbol", { q: symbol }) }, symbolParts(symbol).name);
  const governing = decisions.map((each) => aside(`See ${each.title} (${cited(each.source, each.lines)})`));
  const score = badge(`relevance ${relevance.toFixed(2)}`);
  return h(
    "article",
    { class: "panel passage" },
    h("header", {}, h("code", {}, cited(source, lines)), part && badge(part), link, score, receiptButton(provenance_anchor)),
    h("pre", { tabindex: 0 }, text),
    governing,
  );
}
