import { defineConfig } from "tsup";

const entry = Object.fromEntries(
  ["index", "internal", "values", "engine", "fold", "driver"].map((name) => [name, `src/${name}.ts`]),
);

export default defineConfig({
  entry: { ...entry, "layout-worker": "src/language/drawing/layout-worker.js" },
  format: "esm",
  target: "node20",
  // tsc checks the types, and doing so here again would double the time.
  dts: { entry, compilerOptions: { noCheck: true } },
  clean: true,
});
