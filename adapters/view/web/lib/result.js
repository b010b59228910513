/**
 * What every tool returns. Each chart knows its own results by their shape,
 * because a host need not tell an App which tool was called.
 * @typedef {{ summary: string, truncated?: boolean, notes?: string[] }} Result
 */

/**
 * @param {Result} result
 * @param {...string} keys
 */
export function has(result, ...keys) {
  return keys.every((key) => key in result);
}

/**
 * Parses JSON, keeping as text the integers that a number would round, such as 64-bit page numbers.
 * @param {string} text
 * @returns {unknown}
 */
export function parseExactly(text) {
  /** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
  const revive = (_, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? "") ? context?.source : value;
  return JSON.parse(text, revive);
}

/**
 * @param {unknown} value
 * @returns {value is Result}
 */
export function isResult(value) {
  return typeof value === "object" && value !== null && "summary" in value;
}
