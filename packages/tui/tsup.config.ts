import { defineConfig } from "tsup";

export default defineConfig({
  entry: ["src/index.ts", "src/text/index.ts", "src/session/index.ts", "src/views/index.ts", "src/watch/index.ts"],
  format: "esm",
  target: "node20",
  dts: true,
  clean: true,
});
