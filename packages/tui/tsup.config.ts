import { defineConfig } from "tsup";

export default defineConfig({
  entry: ["src/text/index.ts", "src/session/index.ts", "src/views/index.ts"],
  format: "esm",
  target: "node20",
  dts: true,
  clean: true,
});
