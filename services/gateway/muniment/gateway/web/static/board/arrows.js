// The path of an arrow from one card to another, through the gaps between the cards in its way.

export const CARD = { width: 200, height: 76 };
const HALF_WIDTH = CARD.width / 2;
const HALF_HEIGHT = CARD.height / 2;
const CLEARANCE = 12;
const LANE = 6;
const TIP = 3;

/** Returns a function from two of these cards to an SVG path. */
export function router(cards) {
  const rows = rowsOf(cards);
  return (from, to) => (Math.abs(to.y - from.y) < CARD.height + 16 ? sideways(from, to) : across(from, to, rows));
}

function rowsOf(cards) {
  const rows = [];
  for (const card of cards.toSorted((a, b) => a.y - b.y)) {
    if (!rows.length || card.y - HALF_HEIGHT > rows.at(-1).bottom) {
      rows.push({ top: card.y - HALF_HEIGHT, centres: [], lanes: new Map() });
    }
    rows.at(-1).bottom = card.y + HALF_HEIGHT;
    rows.at(-1).centres.push(card.x);
  }
  return rows;
}

function across(from, to, rows) {
  const down = Math.sign(to.y - from.y);
  // Each end leans towards the other, so that arrows fan out along an edge. Opposite arrows lie side by side.
  const lean = 70 * Math.tanh((to.x - from.x) / 420);
  const shift = down < 0 ? 14 : 0;
  const start = { x: from.x + lean + shift, y: from.y + down * HALF_HEIGHT };
  const end = { x: to.x - lean + shift, y: to.y - down * (HALF_HEIGHT + TIP) };
  const between = rows.filter((row) => row.top > Math.min(start.y, end.y) && row.bottom < Math.max(start.y, end.y));
  let path = `M${start.x} ${start.y}`;
  let at = start;
  for (const row of down > 0 ? between : between.reverse()) {
    const [near, far] = down > 0 ? [row.top, row.bottom] : [row.bottom, row.top];
    const x = gapNear(row, at.x + ((end.x - at.x) * (near - at.y)) / (end.y - at.y));
    path += `${bend(at, { x, y: near })}V${far}`;
    at = { x, y: far };
  }
  return `${path}${bend(at, { x: end.x, y: end.y - down * 6 })}V${end.y}`;
}

function gapNear(row, x) {
  const reach = HALF_WIDTH + CLEARANCE;
  const blocker = row.centres.find((centre) => Math.abs(centre - x) < reach);
  if (blocker === undefined) return x;
  const side = x < blocker ? -1 : 1;
  const edge = blocker + side * reach;
  const used = row.lanes.get(edge) ?? 0;
  row.lanes.set(edge, used + 1);
  return edge + side * (used % 4) * LANE;
}

function bend(from, to) {
  const middle = (from.y + to.y) / 2;
  return `C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}`;
}

function sideways(from, to) {
  const right = Math.sign(to.x - from.x) || 1;
  if (Math.abs(to.x - from.x) < 2 * CARD.width) {
    const [start, end] = [from.x + right * HALF_WIDTH, to.x - right * (HALF_WIDTH + TIP)];
    const [middle, lane] = [(start + end) / 2, right * -8];
    return `M${start} ${from.y + lane}C${middle} ${from.y + lane} ${middle} ${to.y + lane} ${end} ${to.y + lane}`;
  }
  // Other cards may lie between, so it goes over the row, or under it on the way back.
  const [start, end] = [from.x + right * 60, to.x - right * 60];
  const [startY, endY] = [from.y - right * HALF_HEIGHT, to.y - right * (HALF_HEIGHT + TIP)];
  return `M${start} ${startY}C${start + right * 20} ${startY - right * 52} ${end - right * 20} ${endY - right * 52} ${end} ${endY}`;
}
