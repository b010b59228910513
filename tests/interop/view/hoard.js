// Usage: hoard.js TITLE COMMAND...
// Takes TITLE as its name and holds nearly all of its 1,000 descriptors while COMMAND runs.
import { spawnSync } from "node:child_process";
import { openSync, readdirSync } from "node:fs";

const [title, command, ...args] = process.argv.slice(2);
process.title = title;
for (let open = readdirSync("/proc/self/fd").length; open < 985; open++) openSync("/dev/null");
process.exit(spawnSync(command, args, { stdio: "inherit" }).status ?? 1);
