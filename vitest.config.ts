import { defineConfig } from "vitest/config";
import projects from "./vitest.workspace.js";

export default defineConfig({
  test: {
    projects,
    maxWorkers: "100%",
    coverage: {
      include: ["{apps,packages}/*/src/**/*.{ts,tsx}"],
      exclude: ["**/*.generated.*", "**/*.d.ts"],
      reporter: ["json"],
      clean: false,
      reportOnFailure: true,
    },
  },
});
