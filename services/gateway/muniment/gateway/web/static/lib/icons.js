// Line icons on a grid of 20.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  ask: `${ring(9, 9, 5.5)}M13 13l4 4`,
  board: "M7 2.5h6v5H7zM2 12.5h6v5H2zM12 12.5h6v5h-6zM10 7.5V10M5 12.5V10h10v2.5",
  chat: "M3 4h14v10H9l-4 3v-3H3z",
  check: "M4 10.5l4 4 8-9",
  close: "M5 5l10 10M15 5L5 15",
  commit: `${ring(10, 10, 3)}M2 10h5M13 10h5`,
  connect: "M3 10h13M12 6l4 4-4 4",
  copy: "M7 7h10v10H7zM13 4V3H3v10h1",
  drift: "M10 3l8 14H2zM10 8.5v4M10 14.7v.1",
  edit: "M3 17l1-4L14 3l3 3L7 16zM12 5l3 3",
  enter: "M8 5l5 5-5 5",
  external: `${ring(10, 10, 7)}M3 10h14M10 3c-4 4-4 10 0 14M10 3c4 4 4 10 0 14`,
  file: "M7 6l-4 4 4 4M13 6l4 4-4 4",
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  interface: "M3 4h14v12H3zM3 8h14",
  lock: "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3",
  memory: "M5 3h10v14l-5-3.5L5 17z",
  minus: "M4 10h12",
  module: "M10 2.5l7 3.7v7.6l-7 3.7-7-3.7V6.2zM3 6.2l7 3.8 7-3.8M10 10v7.5",
  notes: "M4.5 2.5h7l4 4v11h-11zM7.5 10h5M7.5 13.5h5",
  plus: "M4 10h12M10 4v12",
  receipt: "M10 2.5l6 2v5c0 4-2.5 6.5-6 8-3.5-1.5-6-4-6-8v-5zM7.5 10l2 2 3.2-4",
  review: `${ring(5.5, 4.5, 2)}${ring(5.5, 15.5, 2)}${ring(14.5, 15.5, 2)}M5.5 6.5v7M14.5 13.5V7a2.5 2.5 0 0 0-2.5-2.5h-1.5`,
  service: "M3 3.5h14v5H3zM3 11.5h14v5H3zM6 6h.1M6 14h.1",
  settings: `M3 6h7M14 6h3M3 14h3M10 14h7${ring(12, 6, 2)}${ring(8, 14, 2)}`,
  store: "M4 5c0-3 12-3 12 0s-12 3-12 0v10c0 3 12 3 12 0V5M4 10c0 3 12 3 12 0",
  symbol: `${ring(10, 10, 7.5)}${ring(10, 10, 4)}M10 10h.1`,
  theme: `${ring(10, 10, 7)}M10 3v14M10 7l4-2.5M10 11l6.3-4M10 15l7-4.5`,
  tidy: "M3 3h5v5H3zM12 3h5v5h-5zM3 12h5v5H3zM12 12h5v5h-5z",
};

export function icon(name) {
  const d = Object.hasOwn(PATHS, name) ? PATHS[name] : PATHS.module;
  return svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d }));
}
