import { el, figure } from "./dom.js";

/**
 * A result's fields and tables, as the Go package "report" arranges them.
 * @typedef {{ label: string, numeric: boolean, cells: string[] }} Column
 * @typedef {{ title: string, fields?: { label: string, text: string }[], columns?: Column[] }} Section
 */

/** @param {Section} section */
export function drawSection({ title, fields, columns }) {
  return figure(title, columns ? drawTable(columns) : drawFields((fields ?? []).map(({ label, text }) => [label, text])));
}

/** @param {[label: string, text: string][]} fields */
export function drawFields(fields) {
  return el("dl", "", ...fields.flatMap(([label, text]) => [el("dt", "", label), el("dd", "", text)]));
}

/** @param {Column[]} columns */
function drawTable(columns) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {(column: Column) => string} */ text) =>
    el("tr", "", ...columns.map((column) => el(tag, column.numeric ? "numeric" : "", text(column))));
  const body = columns[0].cells.map((_, i) => row("td", (column) => column.cells[i]));
  return el("div", "scroll", el("table", "data", row("th", (column) => column.label), ...body));
}
