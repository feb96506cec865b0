import { cp } from "node:fs/promises";
import { defineConfig } from "tsup";

export default defineConfig({
  entry: ["src/index.ts", "src/http/index.ts", "src/mcp/index.ts"],
  format: "esm",
  target: "node20",
  // tsc checks the types, and doing so here again would double the time.
  dts: { compilerOptions: { noCheck: true } },
  clean: true,
  onSuccess: () => cp("../../apps/web/dist", "dist/http/dashboard", { recursive: true }),
});
