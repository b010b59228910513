import { el, figure } from "../lib/dom.js";
import { plot } from "../lib/plot.js";
import { has } from "../lib/result.js";
import { scale } from "../lib/scale.js";
import { counted } from "../lib/words.js";

/**
 * @typedef {{ algorithm: string, path: number[], total_movement: number, return_index?: number | null }} Sweep
 * @typedef {import("../lib/result.js").Result & Sweep & { cylinders: number, comparison?: Sweep[] }} Seeks
 */

const mostLabelledStops = 24;

/**
 * @param {import("../lib/result.js").Result} result
 * @returns {result is Seeks}
 */
export function isSeeks(result) {
  return has(result, "path", "total_movement");
}

/** @param {Seeks} seeks */
export function drawHeadPaths(seeks) {
  const sweeps = [seeks, ...(seeks.comparison ?? []).slice(1)];
  return [el("div", "sweeps", ...sweeps.map((sweep) => drawSweep(sweep, seeks.cylinders)))];
}

/**
 * Time runs down the page, as in the textbooks.
 * @param {Sweep} sweep
 * @param {number} cylinders
 */
function drawSweep({ algorithm, path, total_movement, return_index }, cylinders) {
  const whole = path.reduce((sum, x, i) => sum + Math.abs(x - (path[i - 1] ?? x)), 0) === total_movement;
  const points = path.map((x, i) => ({ x, y: -i, text: `cylinder ${x}` }));
  const order = {
    ...scale(1 - path.length, 0),
    ticks: path.length <= mostLabelledStops ? points.map(({ y }) => y) : [],
    label: (/** @type {number} */ y) => (whole && -y === return_index ? `↩ ${path[-y]}` : String(path[-y])),
  };
  const picture = plot(scale(0, cylinders - 1, { leastStep: 1 }), order, [{ name: algorithm, points }]);
  picture.style.setProperty("--plot-height", `${1.4 * Math.min(Math.max(path.length, 4), mostLabelledStops)}rem`);
  return figure(
    `${algorithm}: the head crosses ${counted(total_movement, "cylinder")}`,
    picture,
    !whole && el("p", "cut", `Showing ${counted(path.length, "stop")} of a longer path.`),
  );
}
