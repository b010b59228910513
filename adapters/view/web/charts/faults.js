import { figure } from "../lib/dom.js";
import { bars } from "../lib/lanes.js";
import { plot } from "../lib/plot.js";
import { scale } from "../lib/scale.js";
import { counted } from "../lib/words.js";

/**
 * @typedef {{ algorithm: string, faults: number, curve_faults?: number[] }} PolicyFaults
 * @typedef {PolicyFaults & { comparison?: PolicyFaults[], curve?: { frame_count: number, faults: number }[] }} Faults
 */

/**
 * Draws faults by policy, and by number of frames.
 * @param {Faults} result
 */
export function drawFaults({ algorithm, faults, comparison = [], curve = [] }) {
  const own = { algorithm, faults, curve_faults: curve.map((point) => point.faults) };
  const totals = comparison.map((policy) => ({ name: policy.algorithm, size: policy.faults, text: counted(policy.faults, "fault") }));
  return [
    totals.length > 0 && figure("Policies compared", bars(totals)),
    curve.length > 0 && drawCurve(curve.map((point) => point.frame_count), [own, ...comparison.slice(1)]),
  ];
}

/**
 * @param {number[]} frameCounts
 * @param {PolicyFaults[]} policies
 */
function drawCurve(frameCounts, policies) {
  const lines = policies.map(({ algorithm, curve_faults = [] }) => ({
    name: algorithm,
    points: curve_faults
      .slice(0, frameCounts.length)
      .map((y, i) => ({ x: frameCounts[i], y, text: `${algorithm}: ${counted(y, "fault")} with ${counted(frameCounts[i], "frame")}` }))
      .sort((a, b) => a.x - b.x)
      .map((point, i, all) => (i > 0 && point.y > all[i - 1].y ? { ...point, flag: "anomaly" } : point)),
  }));
  const most = Math.max(...lines.flatMap((line) => line.points.map((point) => point.y)));
  const frames = scale(Math.min(...frameCounts), Math.max(...frameCounts), { leastStep: 1 });
  return figure("Faults by number of frames", plot(frames, scale(0, most, { leastStep: 1, widen: true }), lines));
}
