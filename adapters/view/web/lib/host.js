import { isResult, parseExactly } from "./result.js";

// The App's side of the MCP Apps protocol: JSON-RPC over postMessage. The
// official client would add some 300 KB and a bundler for these few messages.

/**
 * @typedef {{ content?: { text?: string }[], structuredContent?: unknown, isError?: boolean }} ToolResult
 * @typedef {{ theme?: string }} HostContext
 * @typedef {{ id?: number | string, method?: string, params?: ToolResult & HostContext, result?: { hostContext?: HostContext } }} Message
 * @typedef {{ showResult(result: import("./result.js").Result): void, showMessage(text: string): void }} Display
 */

const initializeId = 1;

/** @param {Display} display */
export function connectToHost(display) {
  window.addEventListener("message", (/** @type {MessageEvent<Message | null>} */ event) => {
    if (event.source === window.parent && event.data) receive(event.data, display);
  });
  send({
    id: initializeId,
    method: "ui/initialize",
    params: { protocolVersion: "2026-01-26", appInfo: { name: "oslens", version: "1" }, appCapabilities: {} },
  });
}

/** @param {object} message */
function send(message) {
  window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/**
 * @param {Message} message
 * @param {Display} display
 */
function receive({ id, method, params = {}, result }, display) {
  switch (method) {
    case undefined:
      if (id !== initializeId || !result) return;
      applyTheme(result.hostContext ?? {});
      send({ method: "ui/notifications/initialized" });
      return new ResizeObserver(reportHeight).observe(document.documentElement);
    case "ui/notifications/tool-result":
      return deliver(params, display);
    case "ui/notifications/tool-cancelled":
      return display.showMessage("The call was cancelled.");
    case "ui/notifications/host-context-changed":
      return applyTheme(params);
    case "ping":
    case "ui/resource-teardown":
      return send({ id, result: {} });
    default:
      if (id !== undefined) send({ id, error: { code: -32601, message: `Method not found: ${method}` } });
  }
}

/**
 * @param {ToolResult} reply
 * @param {Display} display
 */
function deliver(reply, display) {
  const text = reply.content?.[0]?.text ?? "";
  // The text comes first: the host has already rounded the large integers of structuredContent.
  const result = [parsedOrNull(text), reply.structuredContent].find(isResult);
  if (result && !reply.isError) display.showResult(result);
  else display.showMessage(text || "The call returned nothing to draw.");
}

/** @param {string} text */
function parsedOrNull(text) {
  try {
    return parseExactly(text);
  } catch {
    return null;
  }
}

/** @param {HostContext} context */
function applyTheme({ theme }) {
  if (theme) document.documentElement.style.colorScheme = theme;
}

function reportHeight() {
  const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
  send({ method: "ui/notifications/size-changed", params: { height } });
}
