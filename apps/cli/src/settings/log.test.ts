import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createProject } from "../../../../packages/config/test/project.js";
import { openLog } from "./log.js";

it("logs from its level up, and warns once if it cannot", () => {
  const { root, load } = createProject({ file: "" });
  const warnings = [];
  for (const file of ["logs/a.log", "file/a.log"]) {
    const { settings } = load({ ATTRACTOR_LOG_FILE: join(root, file), ATTRACTOR_LOG_LEVEL: "warn" });
    const log = openLog(settings, (message) => warnings.push(message));
    for (const level of ["debug", "info", "warn", "error"]) log(level, "event");
  }
  expect(readFileSync(join(root, "logs/a.log"), "utf8").match(/(?<="level":")\w+/g)).toEqual(["warn", "error"]);
  expect(warnings).toHaveLength(1);
});
