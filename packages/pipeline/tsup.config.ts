import { defineConfig } from "tsup";

export default defineConfig({
  entry: ["src/index.ts", "src/values.ts", "src/engine.ts", "src/driver.ts"],
  format: "esm",
  target: "node20",
  dts: true,
  clean: true,
});
