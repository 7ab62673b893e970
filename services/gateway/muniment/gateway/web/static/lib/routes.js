// A page's address is `#/name?parameters`.

export function currentRoute() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)(.*)/s);
  return { page, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export function hrefOf(page, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#/${page}${query && `?${query}`}`;
}

export function go(page, parameters) {
  const href = hrefOf(page, parameters);
  if (location.hash === href) dispatchEvent(new Event("hashchange"));
  else location.hash = href;
}

/** Move on to another page, and leave this one out of the history. */
export function replace(page, parameters) {
  location.replace(hrefOf(page, parameters));
}

/** Correct the address, so that going back does not lead to one that would only move on again. */
export function settle(page, parameters) {
  history.replaceState(null, "", hrefOf(page, parameters));
}

/** Put a page's own change of place in the history, without showing the page anew. */
export function remember(page, parameters) {
  const href = hrefOf(page, parameters);
  if (location.hash !== href) history.pushState(null, "", href);
}
