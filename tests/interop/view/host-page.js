// Runs in the browser: a minimal chat host on the official MCP Apps bridge.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What the specification has a host apply to an App that declares no domains.
const defaultPolicy = "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:";

window.embedApp = async (html, hostContext) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = "width: 100%; border: 0";
  document.body.style.margin = "0";
  document.body.append(frame);

  const bridge = new AppBridge(null, { name: "test host", version: "1" }, {}, { hostContext });
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.onerror = (error) => console.error(error);
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${defaultPolicy}">`);
  await initialized;
  await bridge.sendToolInput({ arguments: {} });
  window.bridge = bridge;
};
