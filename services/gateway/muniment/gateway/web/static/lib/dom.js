// Build elements. A string only ever becomes a text node or an attribute's value, never markup.

export function h(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replace an element's children. Arrays are flattened, and null, false and undefined are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => (child ?? false) !== false));
  return element;
}

/** Like `fill`, but only if something differs, so that a refresh keeps the focus and the selected text. */
export function refill(element, ...children) {
  const draft = fill(element.cloneNode(), children);
  if (draft.isEqualNode(element)) return;
  const controls = () => [...element.querySelectorAll("button, a")];
  const focused = controls().indexOf(document.activeElement);
  element.replaceChildren(...draft.childNodes);
  // The focus stays nearby, or a keyboard would have to start again from the top of the page.
  if (focused >= 0) (controls()[focused] ?? controls()[0])?.focus({ preventScroll: true });
}

/** Class names from an object of flags. */
export function classes(base, flags) {
  return [base, ...Object.keys(flags).filter((name) => flags[name])].join(" ");
}

export function place(element, { x, y }) {
  element.style.translate = `${x}px ${y}px`;
  return element;
}

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if ((value ?? false) !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}
