// Sign in, draw the frame, and show the page that the address names.

import { onSignedOut, signIn } from "./lib/api.js";
import { fill, h, refill } from "./lib/dom.js";
import { editorForm } from "./lib/editor.js";
import { finderButton, onFinderKey } from "./lib/finder.js";
import { icon } from "./lib/icons.js";
import { CONDITION_TONES, followVault, onGlance } from "./lib/live.js";
import { currentRoute, hrefOf } from "./lib/routes.js";
import { button, command, emptyState, errorState } from "./lib/widgets.js";
import { capitalised } from "./lib/words.js";
import * as ask from "./pages/ask.js";
import * as board from "./pages/board.js";
import * as decision from "./pages/decision.js";
import * as drift from "./pages/drift.js";
import * as file from "./pages/file.js";
import * as memory from "./pages/memory.js";
import * as notes from "./pages/notes.js";
import * as review from "./pages/review.js";
import * as settings from "./pages/settings.js";
import * as symbol from "./pages/symbol.js";

const LISTED_PAGES = { board, ask, symbol, notes, review, drift, memory, settings };
const PAGES = { ...LISTED_PAGES, decision, file };
const THEMES = ["system", "light", "dark"];

const main = h("main", { tabindex: -1 });
let visit = new AbortController();

async function showPage() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const route = currentRoute();
  const name = Object.hasOwn(PAGES, route.page) ? route.page : "board";
  document.title = `${capitalised(name)} · Muniment`;
  for (const link of document.querySelectorAll(".rail nav a")) {
    link.ariaCurrent = link.dataset.page === name ? "page" : null;
  }
  const root = h("div", { class: `page ${name}-page` });
  if (main.contains(document.activeElement)) main.focus(); // Or the focus would go with the old page.
  fill(main, root);
  main.scrollTop = 0;
  try {
    await PAGES[name].show(root, route.parameters, signal);
  } catch (error) {
    fill(root, errorState(error, showPage));
  }
}

function themeButton() {
  const element = h("button", { class: "quiet", onclick: next });
  function apply(theme) {
    document.documentElement.dataset.theme = theme;
    fill(element, icon("theme"), h("span", {}, `Theme: ${theme}`));
    element.title = `Theme: ${theme}`;
  }
  function next() {
    localStorage.theme = THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length];
    apply(localStorage.theme);
  }
  apply(localStorage.theme ?? "system");
  return element;
}

function vaultBadge() {
  const badge = h("a", { class: "vault", href: hrefOf("settings") });
  const show = (tone, name, state) =>
    refill(badge, h("i", { class: `dot ${tone}` }), h("span", {}, h("b", {}, name), h("small", {}, state)));
  onGlance((glance) => {
    badge.title = glance?.condition.problem ?? "";
    if (!glance) return show("bad", "Not connected", "Is the engine running?");
    const { state, summary, done, total, time_left: timeLeft } = glance.condition;
    const progress = total ? `${summary} ${Math.floor((100 * done) / total)}%` : summary;
    return show(CONDITION_TONES[state], glance.name, timeLeft ? `${progress}, ${timeLeft}` : progress);
  });
  return badge;
}

function showFrame() {
  const links = Object.keys(LISTED_PAGES).map((page) => {
    const title = capitalised(page);
    return h("a", { href: hrefOf(page), "data-page": page, title }, icon(page === "ask" ? "chat" : page), h("span", {}, title));
  });
  const brand = h("div", { class: "brand" }, h("img", { src: "/static/icon.svg", alt: "" }), h("span", {}, "Muniment"));
  const editor = button([icon("edit"), h("span", {}, "Editor")], () => editorForm(showPage), {
    class: "quiet",
    title: "Editor",
  });
  const pages = h("nav", { "aria-label": "Pages" }, links);
  fill(
    document.body,
    h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the page"),
    h("header", { class: "rail" }, brand, finderButton(), pages, editor, themeButton(), vaultBadge()),
    main,
    h("div", { id: "toasts", role: "status", popover: "manual" }),
  );
  document.getElementById("toasts").showPopover();
}

function showSignedOut(error) {
  visit.abort();
  const card = emptyState("lock", "Sign in from your terminal", error.message, command("muniment open"));
  fill(document.body, h("main", { class: "signed-out" }, card));
}

async function start() {
  try {
    await signIn();
  } catch (error) {
    return showSignedOut(error);
  }
  if (!main.isConnected) showFrame();
  await followVault();
  return showPage();
}

onSignedOut(showSignedOut);
addEventListener("keydown", (event) => main.isConnected && onFinderKey(event));
addEventListener("hashchange", start);
start();
