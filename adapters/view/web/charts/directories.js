import { el, figure } from "../lib/dom.js";
import { bars } from "../lib/lanes.js";
import { has } from "../lib/result.js";
import { bytes, counted } from "../lib/words.js";

/**
 * @typedef {{ path: string, size_bytes: number, disk_bytes?: number | null, file_count?: number }} Entry
 * @typedef {import("../lib/result.js").Result & { root: string, rank_by?: string, scan_truncated: boolean,
 *   depth_limited?: boolean, max_depth: number, largest_directories: Entry[], largest_files: Entry[] }} Scan
 */

/**
 * @param {import("../lib/result.js").Result} result
 * @returns {result is Scan}
 */
export function isScan(result) {
  return has(result, "largest_directories", "largest_files");
}

/** @param {Scan} scan */
export function drawScan({ root, rank_by, scan_truncated, depth_limited, max_depth, largest_directories, largest_files }) {
  const ranking = (/** @type {Entry[]} */ entries) => bars(entries.map((entry) => measured(entry, rank_by)));
  return [
    figure(
      `Largest directories in ${root}`,
      ranking(largest_directories),
      scan_truncated && el("p", "cut", "The scan stopped early, so these sizes are lower bounds."),
      !!depth_limited && el("p", "cut", `Files below depth ${max_depth} are not counted.`),
    ),
    largest_files.length > 0 && figure("Largest files", ranking(largest_files)),
  ];
}

/**
 * Measures an entry by what it was ranked by.
 * @param {Entry} entry
 * @param {string | undefined} rankBy
 */
function measured({ path: name, size_bytes, disk_bytes, file_count }, rankBy) {
  if (rankBy === "files" && typeof file_count === "number") return { name, size: file_count, text: counted(file_count, "file") };
  if (rankBy === "disk" && typeof disk_bytes === "number") return { name, size: disk_bytes, text: `${bytes(disk_bytes)} on disk` };
  return { name, size: size_bytes, text: bytes(size_bytes) };
}
