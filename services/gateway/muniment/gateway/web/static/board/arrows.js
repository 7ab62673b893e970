// The line of each arrow. It has a place of its own on the edge of both its cards, and goes around the cards between.

export const CARD = { width: 200, height: 76 };
const HALF = { x: CARD.width / 2, y: CARD.height / 2 };
const MARGIN = 5;
const STUB = 14;
const CLEARANCE = 12;
const LANE = 4;
const LANES = 6;
const TIP = 3;
const ROUNDING = 16;
const SIDES = [
  { x: 0, y: 1 },
  { x: 0, y: -1 },
  { x: 1, y: 0 },
  { x: -1, y: 0 },
];

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const moved = (point, by, times) => ({ x: point.x + by.x * times, y: point.y + by.y * times });
const between = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });
const holds = (card, { x, y }) => Math.abs(x - card.x) < HALF.x + MARGIN && Math.abs(y - card.y) < HALF.y + MARGIN;

/** Returns a function from one of these arrows to the points of its line. */
export function router(cards, arrows) {
  const ports = portsOf(cards, arrows);
  const lanes = new Map();
  return (arrow) => {
    const [start, end] = ports.get(arrow);
    const [first, last] = [moved(start, start.side, STUB), moved(end, end.side, STUB)];
    const tip = moved(end, end.side, TIP);
    // A card that lies over an end cannot be avoided.
    const obstacles = cards.filter((card) => !holds(card, first) && !holds(card, last));
    const curve = curveBetween(start, end, tip);
    const others = obstacles.filter(({ id }) => id !== arrow.from && id !== arrow.to);
    const isClear = (point, at) => !at || !blocker(others, curve[at - 1], point);
    const areFacing = start.side.x === -end.side.x && start.side.y === -end.side.y;
    if (areFacing && curve.every(isClear)) return curve;
    return rounded([start, ...detour(first, last, obstacles, lanes), tip]);
  };
}

export function distanceToLine(points, point) {
  const toSegment = (a, b) => {
    const along = ((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) / (distance(a, b) ** 2 || 1);
    return distance(point, between(a, b, Math.min(Math.max(along, 0), 1)));
  };
  return Math.min(...points.slice(1).map((next, at) => toSegment(points[at], next)));
}

/** The arrows on one side of a card are spread along it, in the order of where they lead. */
function portsOf(cards, arrows) {
  const byId = new Map(cards.map((card) => [card.id, card]));
  const endAt = (card, other) => ({ card, other, side: sideTowards(card, other, cards) });
  const ports = new Map(
    arrows.map((arrow) => {
      const [from, to] = [byId.get(arrow.from), byId.get(arrow.to)];
      return [arrow, [endAt(from, to), endAt(to, from)]];
    }),
  );
  const sides = Map.groupBy([...ports.values()].flat(), ({ card, side }) => `${card.id} ${side.x} ${side.y}`);
  for (const ends of sides.values()) {
    const { card, side } = ends[0];
    const along = side.x ? "y" : "x";
    const step = Math.min(22, (2 * HALF[along] - 20) / ends.length);
    const bearing = ({ other }) => (other[along] - card[along]) / (distance(card, other) || 1);
    for (const [at, end] of ends.toSorted((a, b) => bearing(a) - bearing(b)).entries()) {
      Object.assign(end, edgeOf(card, side));
      end[along] += (at - (ends.length - 1) / 2) * step;
    }
  }
  return ports;
}

function edgeOf(card, side) {
  return { x: card.x + side.x * HALF.x, y: card.y + side.y * HALF.y };
}

/** The side that faces the other card, unless a card lies against it. */
function sideTowards(card, other, cards) {
  const [right, down] = [other.x - card.x, other.y - card.y];
  const weight = Math.abs(down) > CARD.height + 2 * STUB ? 1000 : 1;
  const facing = (side) => side.x * right + side.y * down * weight;
  const isBlockedBy = (side, each) => {
    const [middle, across] = [moved(edgeOf(card, side), side, STUB), { x: side.y * HALF.x, y: side.x * HALF.y }];
    return [-1, 0, 1].some((times) => holds(each, moved(middle, across, times)));
  };
  const near = cards.filter((each) => each !== card && distance(each, card) < 2 * CARD.width);
  const sides = SIDES.toSorted((a, b) => facing(b) - facing(a));
  return sides.find((side) => !near.some((each) => isBlockedBy(side, each))) ?? sides[0];
}

function curveBetween(start, end, tip) {
  const reach = Math.abs(start.side.x ? end.x - start.x : end.y - start.y) / 2;
  const neck = moved(tip, end.side, 6);
  return [...bezier([start, moved(start, start.side, reach), moved(end, end.side, reach), neck], 20), tip];
}

function bezier(controls, steps) {
  const pointAt = (points, share) => {
    const inner = points.slice(1).map((next, at) => between(points[at], next, share));
    return inner.length ? pointAt(inner, share) : points[0];
  };
  return Array.from({ length: steps + 1 }, (_, step) => pointAt(controls, step / steps));
}

function rounded(points) {
  return points.flatMap((corner, at) => {
    if (at === 0 || at === points.length - 1) return [corner];
    const towards = (other) => between(corner, other, Math.min(ROUNDING / distance(corner, other), 0.5));
    return bezier([towards(points[at - 1]), corner, towards(points[at + 1])], 4);
  });
}

/** The first card that the straight line from `a` to `b` meets. */
function blocker(cards, a, b) {
  let [first, earliest] = [null, 1];
  const [right, down] = [b.x - a.x || 1e-9, b.y - a.y || 1e-9];
  const [spanX, spanY] = [(HALF.x + MARGIN) / Math.abs(right), (HALF.y + MARGIN) / Math.abs(down)];
  for (const card of cards) {
    const atX = (card.x - a.x) / right;
    const atY = (card.y - a.y) / down;
    const enters = Math.max(atX - spanX, atY - spanY, 0);
    if (enters < earliest && enters < Math.min(atX + spanX, atY + spanY)) [first, earliest] = [card, enters];
  }
  return first;
}

/** A* over the corners of cards. Only the corners of a card that was in the way are ever tried. */
function detour(first, last, obstacles, lanes) {
  const open = [{ point: { ...first, key: "start" }, length: 0, estimate: 0 }];
  const reached = new Set();
  while (open.length) {
    const step = open.sort((a, b) => b.estimate - a.estimate).pop();
    if (reached.has(step.point.key)) continue;
    reached.add(step.point.key);
    if (step.point === last) return pointsOf(step, lanes);
    const [targets, met] = [[last], new Set()];
    for (const point of targets) {
      const card = blocker(obstacles, step.point, point);
      if (!card) {
        const length = step.length + distance(step.point, point);
        // Leaning towards the goal gives up a little length for far fewer steps.
        open.push({ point, length, estimate: length + 1.3 * distance(point, last), before: step });
      } else if (!met.has(card)) {
        met.add(card);
        targets.push(...cornersOf(card, lanes).filter(({ key }) => !reached.has(key)));
      }
    }
  }
  return [first, last];
}

/** Each arrow that turns at a corner takes the next lane there, so that no two share a line. */
function cornersOf(card, lanes) {
  return [-1, 1].flatMap((right) =>
    [-1, 1].map((down) => {
      const key = `${card.id} ${right} ${down}`;
      const gap = CLEARANCE + ((lanes.get(key) ?? 0) % LANES) * LANE;
      return { key, x: card.x + right * (HALF.x + gap), y: card.y + down * (HALF.y + gap) };
    }),
  );
}

function pointsOf({ point, before }, lanes) {
  lanes.set(point.key, (lanes.get(point.key) ?? 0) + 1);
  return [...(before ? pointsOf(before, lanes) : []), point];
}
