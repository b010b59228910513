// Reads figures back from what the browser laid out, as a person would: against the axes.
import assert from "node:assert/strict";

export const texts = (view, selector) => view.locator(selector).allTextContents();

export const boxes = (locator) =>
  locator.evaluateAll((all) => all.map((one) => ({ ...one.getBoundingClientRect().toJSON(), text: one.textContent })));

export const middle = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

const sizeUnits = ["KiB", "MiB", "GiB", "TiB"];

function tickValue(text) {
  return parseFloat(text.replaceAll(",", "")) * 1024 ** (sizeUnits.findIndex((unit) => text.endsWith(unit)) + 1);
}

/** Returns a check that a pixel along an axis ("x" or "y") of a figure stands for a value. */
export async function ruler(figure, direction) {
  const ticks = await boxes(figure.locator(direction === "x" ? ".across span" : ".upright span"));
  const [first, last] = [ticks[0], ticks.at(-1)].map((tick) => ({ pixel: middle(tick)[direction], value: tickValue(tick.text) }));
  return (pixel, value) => near(pixel, first.pixel + ((value - first.value) * (last.pixel - first.pixel)) / (last.value - first.value));
}

export function near(pixel, expected) {
  assert.ok(Math.abs(pixel - expected) <= 1.5, `drawn at ${pixel} px, but its figure belongs at ${expected} px`);
}

/** Checks the height of a line's dots. */
export async function assertLine(figure, index, values) {
  const at = await ruler(figure, "y");
  const dots = await boxes(figure.locator(`.dot.hue${index}`));
  assert.equal(dots.length, values.length);
  dots.forEach((dot, i) => at(middle(dot).y, values[i]));
}

/** Checks that bars are in proportion to sizes. */
export async function assertBars(figure, sizes) {
  const [bars, [track]] = [await boxes(figure.locator(".bar")), await boxes(figure.locator(".track"))];
  assert.equal(bars.length, sizes.length);
  bars.forEach((bar, i) => near(bar.width, (track.width * sizes[i]) / Math.max(...sizes)));
}
