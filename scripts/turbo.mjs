// `turbo run`, quiet and with its telemetry off.
import { join } from "node:path";
import { root, run } from "./toolchain.mjs";

run(join(root, "node_modules/.bin/turbo"), ["run", "--output-logs=errors-only", ...process.argv.slice(2)]);
