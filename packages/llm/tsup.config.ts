import { defineConfig } from "tsup";

export default defineConfig({
  entry: ["src/index.ts", "src/internal.ts", "src/testing/index.ts"],
  format: "esm",
  target: "node20",
  removeNodeProtocol: false,
  dts: true,
  clean: true,
});
