// The command's slow checks, which `npm test` leaves out: `pnpm test:limits`, `check:reference` and `check:api`.
import { defineConfig } from "vitest/config";
import projects from "../../../vitest.workspace.js";

const { resolve, test } = projects.find((project) => project.test.name === "cli");

export default defineConfig({ resolve, test: { ...test, include: ["test/*.check.ts"], testTimeout: 180_000 } });
