// Replace an element's content without losing the person's place in it.
//
// An element is known again by its `data-key`, or else by what it is and where it lies below the nearest keyed one. So
// give a key to each entry of a list that holds a fold or a field.

import { fill } from "./dom.js";

const FIELDS = "input, textarea, select";
const ANCHORS = "article[data-key], .row[data-key]";

/** `make` gives the new content. It may reuse elements of the old, so it is called after that has been looked at. */
export function redraw(element, make) {
  const before = [...keyed(element)];
  const states = new Map(before.map(([key, each]) => [key, stateOf(each)]));
  const scroller = scrollerOf(element);
  const [scrolled, anchors] = [scroller?.scrollTop, scroller?.scrollTop ? anchorsAmong(before, scroller) : []];
  const hadFocus = element.contains(document.activeElement);
  fill(element, make());
  // Folds are opened first, as they decide what else there is, and how far there is to scroll.
  if (before.some(([, each]) => each.open))
    for (const [key, each] of keyed(element)) if (states.get(key)?.open) unfold(each);
  const drawn = before.length ? keyed(element) : new Map();
  for (const [key, each] of drawn) if (states.has(key)) restore(each, states.get(key));
  if (hadFocus && !element.contains(document.activeElement))
    element.closest("[tabindex]")?.focus({ preventScroll: true });
  if (!scrolled) return;
  scroller.scrollTop = scrolled;
  // What came or went further up must not move what is being read.
  const [key, top] = anchors.find(([key]) => drawn.get(key)?.checkVisibility()) ?? [];
  if (key) scroller.scrollTop += drawn.get(key).getBoundingClientRect().top - top;
}

function keyed(root) {
  const found = new Map();
  function visit(parent, around) {
    for (const each of parent.children) {
      const own = each.dataset.key ?? each.getAttribute("name") ?? each.getAttribute("href");
      const key = `${around}/${each.localName}:${own ?? ""}`;
      if (own || each.matches(`details, summary, button, [tabindex], ${FIELDS}`)) {
        let repeat = 0;
        while (found.has(`${key}#${repeat}`)) repeat++;
        found.set(`${key}#${repeat}`, each);
      }
      if (each.localName !== "svg") visit(each, each.dataset.key ? key : around);
    }
  }
  visit(root, "");
  return found;
}

function stateOf(element) {
  const state = { open: element.open, hasFocus: element === document.activeElement };
  if (element.hasAttribute("tabindex")) state.scroll = [element.scrollLeft, element.scrollTop];
  if (!element.matches(FIELDS)) return state;
  if (element.checked !== element.defaultChecked) state.checked = element.checked;
  if (element.value !== element.defaultValue) state.value = element.value;
  return { ...state, selection: [element.selectionStart, element.selectionEnd] };
}

function unfold(details) {
  details.open = true;
  details.dispatchEvent(new Event("toggle")); // The browser's own comes later, and a fold may fill itself on it.
}

function restore(element, { checked, value, hasFocus, scroll, selection }) {
  if (checked !== undefined) element.checked = checked;
  if (value !== undefined) element.value = value;
  if (scroll?.some(Boolean)) element.scrollTo(...scroll);
  if (hasFocus) element.focus({ preventScroll: true });
  if (hasFocus && Number.isInteger(selection?.[0])) element.setSelectionRange(...selection);
}

function scrollerOf(element) {
  while (element && !element.scrollTop) element = element.parentElement;
  return element;
}

/** The keys of the entries from the top of the view on, each with its height on the screen. */
function anchorsAmong(elements, scroller) {
  const { top } = scroller.getBoundingClientRect();
  const entries = elements.filter(([, each]) => each.matches(ANCHORS) && each.checkVisibility());
  const boxes = entries.map(([key, each]) => [key, each.getBoundingClientRect()]);
  return boxes.filter(([, box]) => box.bottom > top).map(([key, box]) => [key, box.top]);
}
