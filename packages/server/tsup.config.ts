import { cp } from "node:fs/promises";
import { defineConfig } from "tsup";

const entry = { index: "src/index.ts", "http/index": "src/http/index.ts", "mcp/index": "src/mcp/index.ts" };

export default defineConfig({
  entry: { ...entry, "reader-worker": "src/service/reader-worker.ts" },
  format: "esm",
  target: "node20",
  // tsc checks the types, and doing so here again would double the time.
  dts: { entry, compilerOptions: { noCheck: true } },
  clean: true,
  onSuccess: () => cp("../../apps/web/dist", "dist/http/dashboard", { recursive: true }),
});
