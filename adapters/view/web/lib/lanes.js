import { el, titled } from "./dom.js";
import { scale, stretch } from "./scale.js";

/**
 * One row of a ".lanes" grid: a name, marks along a track, and a figure.
 * @param {string} name
 * @param {import("./dom.js").Child[]} marks
 * @param {string} value
 */
export function lane(name, marks, value) {
  return el("div", "lane", titled(name, el("span", "name", name)), el("div", "track", ...marks), el("span", "value", value));
}

/** @param {{ name: string, size: number, text: string }[]} rows */
export function bars(rows) {
  const sizes = scale(0, Math.max(0, ...rows.map((row) => row.size)));
  const lanes = rows.map((row) => lane(row.name, [stretch(sizes, 0, row.size, el("div", "bar"))], row.text));
  return el("div", "lanes bars", ...lanes);
}
