import { el, figure, legend, partial } from "../lib/dom.js";
import { has } from "../lib/result.js";
import { counted } from "../lib/words.js";

/**
 * @typedef {number | string} PageNumber a string if too large for a number
 * @typedef {{ step: number, page: PageNumber, frames: (PageNumber | null)[], action: string, slot: number,
 *   evicted: PageNumber | null, use_bits?: number[] | null, hand?: number | null }} Step
 * @typedef {import("../lib/result.js").Result & import("./faults.js").Faults
 *   & { frame_count: number, reference_length: number, steps: Step[] }} Paging
 */

const mostFrameRows = 32;

/**
 * @param {import("../lib/result.js").Result} result
 * @returns {result is Paging}
 */
export function isPaging(result) {
  return has(result, "frame_count", "faults", "steps");
}

/** @param {Paging} paging */
export function drawFrames({ algorithm, frame_count, reference_length, steps }) {
  if (steps.length === 0) return false;
  const [first] = steps;
  if (first.frames.length < frame_count && first.frames[first.slot] !== first.page) {
    return el("p", "cut", "Too few of the frames were returned to draw their table.");
  }
  const slots = bySlot(steps);
  const used = Math.max(...slots.map((column) => column.length));
  const rows = Math.min(used, mostFrameRows);
  const columns = steps.map((step, i) => stepCells(step, slots[i], rows));
  const labels = ["page", ...Array.from({ length: rows }, (_, slot) => `frame ${slot}`), "fault"];
  const table = el("table", "frames", ...labels.map((label, row) => el("tr", "", el("th", "", label), ...columns.map((cells) => cells[row]))));
  return figure(
    `${algorithm} with ${counted(frame_count, "frame")}`,
    el("div", "scroll", table),
    legend([["loaded", "loaded on a fault (F)"], ["found", "hit"]]),
    stepper(steps, columns),
    partial(steps.length, reference_length, `steps, from step ${steps[0].step}`),
    partial(rows, used, "frames in use"),
  );
}

/**
 * Gives what each slot holds after each step. FIFO lists its frames by age, which is its slots rotated.
 * @param {Step[]} steps
 */
function bySlot(steps) {
  const { frames, page, slot } = steps[0];
  const turn = frames.indexOf(page) - slot;
  const slots = [...frames.slice(turn), ...frames.slice(0, turn)];
  return steps.map((step) => {
    slots[step.slot] = step.page;
    return [...slots];
  });
}

/**
 * @param {Step} step
 * @param {(PageNumber | null)[]} slots
 * @param {number} rows
 */
function stepCells({ page, action }, slots, rows) {
  const fault = action === "fault";
  const frames = Array.from({ length: rows }, (_, slot) => {
    const mark = fault ? "frame loaded" : "frame found";
    return el("td", slots[slot] === page ? mark : "frame", String(slots[slot] ?? ""));
  });
  return [el("td", "page", String(page)), ...frames, el("td", "outcome", fault ? "F" : "")];
}

/**
 * @param {Step[]} steps
 * @param {HTMLElement[][]} columns
 */
function stepper(steps, columns) {
  const slider = Object.assign(el("input", ""), { type: "range", min: "0", max: String(steps.length - 1), value: "0", ariaLabel: "Step" });
  const story = el("output", "", "Step through to see each decision.");
  let current = -1;
  const go = (/** @type {number} */ to) => {
    current = Math.max(0, Math.min(to, steps.length - 1));
    slider.valueAsNumber = current;
    story.textContent = narrate(steps[current]);
    columns.forEach((cells, i) => {
      for (const cell of cells) {
        cell.classList.toggle("now", i === current);
        cell.classList.toggle("later", i > current);
      }
    });
    columns[current][0].scrollIntoView({ block: "nearest", inline: "center" });
  };
  const button = (/** @type {string} */ label, /** @type {number} */ by) =>
    Object.assign(el("button", "", label), { onclick: () => go(current + by) });
  slider.oninput = () => go(slider.valueAsNumber);
  return el("div", "stepper", button("Back", -1), slider, button("Next", 1), story);
}

/** @param {Step} step */
function narrate({ step, page, action, evicted, use_bits, hand }) {
  const fault = evicted === null ? "faults and takes a free frame" : `faults and evicts page ${evicted}`;
  const bits = use_bits?.length ? ` Use bits: ${use_bits.join(" ")}.` : "";
  const pointer = typeof hand === "number" ? ` The hand is at frame ${hand}.` : "";
  return `Step ${step}: page ${page} ${action === "fault" ? fault : "is a hit"}.${bits}${pointer}`;
}
