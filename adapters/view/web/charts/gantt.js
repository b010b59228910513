import { el, figure, legend, palette, partial, titled } from "../lib/dom.js";
import { lane } from "../lib/lanes.js";
import { has } from "../lib/result.js";
import { acrossAxis, scale, stretch } from "../lib/scale.js";
import { decimal, rounded } from "../lib/words.js";

/**
 * @typedef {{ pid: string, start: number, finish: number }} Dispatch
 * @typedef {{ pid: string, arrival: number, completion: number, waiting: number }} Job
 * @typedef {{ algorithm: string, timeline: Dispatch[], dispatches: number }} Policy
 * @typedef {Policy & { average_waiting: number }} ComparedPolicy
 * @typedef {import("../lib/result.js").Result & Policy & { jobs: Job[], comparison?: ComparedPolicy[] }} Schedule
 */

const mostJobLanes = 40;

/**
 * @param {import("../lib/result.js").Result} result
 * @returns {result is Schedule}
 */
export function isSchedule(result) {
  return has(result, "timeline", "jobs");
}

/** @param {Schedule} schedule */
export function drawSchedule(schedule) {
  const hueOf = palette();
  schedule.jobs.forEach((job) => hueOf(job.pid));
  return [drawJobs(schedule, hueOf), !!schedule.comparison?.length && drawPolicies(schedule.comparison, hueOf)];
}

/**
 * @param {Schedule} schedule
 * @param {(pid: string) => string} hueOf
 */
function drawJobs({ algorithm, timeline, dispatches, jobs }, hueOf) {
  if (timeline.length === 0) return partial(0, dispatches, "dispatches");
  const time = timeScale(timeline);
  const present = jobs.filter((job) => job.arrival < time.high && job.completion > time.low).slice(0, mostJobLanes);
  const lanes = present.map((job) => {
    const own = timeline.filter((dispatch) => dispatch.pid === job.pid);
    const stay = titled(`${job.pid} arrives at ${job.arrival} and ends at ${job.completion}`, el("div", "waiting"));
    const marks = [stretch(time, job.arrival, job.completion, stay), ...own.map((dispatch) => run(time, dispatch, hueOf, ""))];
    return lane(job.pid, marks, `waits ${decimal(job.waiting)}`);
  });
  const cpu = lane("CPU", timeline.map((dispatch) => run(time, dispatch, hueOf, dispatch.pid)), "");
  return figure(
    `${algorithm}: who runs when`,
    el("div", "lanes gantt", cpu, ...lanes, lane("", [acrossAxis(time)], "")),
    legend([["hue0", "running"], ["waiting", "waiting"]]),
    partial(timeline.length, dispatches, "dispatches"),
    partial(present.length, jobs.length, "jobs returned"),
  );
}

/**
 * @param {ComparedPolicy[]} policies
 * @param {(pid: string) => string} hueOf
 */
function drawPolicies(policies, hueOf) {
  const time = timeScale(policies.flatMap((policy) => policy.timeline));
  const lanes = policies.map(({ algorithm, timeline, dispatches, average_waiting }) => {
    const marks = timeline.map((dispatch) => run(time, dispatch, hueOf, dispatch.pid));
    if (timeline.length < dispatches) {
      marks.push(stretch(time, timeline.at(-1)?.finish ?? time.low, time.high, el("div", "run missing", "not returned")));
    }
    return lane(algorithm, marks, `waits ${rounded(average_waiting)}`);
  });
  return figure(
    "Policies compared, with the average wait",
    el("div", "lanes policies", ...lanes, lane("", [acrossAxis(time)], "")),
    ...policies.map((policy) => partial(policy.timeline.length, policy.dispatches, `dispatches of ${policy.algorithm}`)),
  );
}

/** @param {Dispatch[]} timeline */
function timeScale(timeline) {
  if (timeline.length === 0) return scale(0, 0);
  return scale(Math.min(...timeline.map(({ start }) => start)), Math.max(...timeline.map(({ finish }) => finish)));
}

/**
 * @param {import("../lib/scale.js").Scale} time
 * @param {Dispatch} dispatch
 * @param {(pid: string) => string} hueOf
 * @param {string} label
 */
function run(time, { pid, start, finish }, hueOf, label) {
  const block = el("div", `run ${hueOf(pid)}`, el("span", "", label));
  return stretch(time, start, finish, titled(`${pid}: ${start} to ${finish}`, block));
}
