import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { RunStarted } from "../../record/records.js";
import { writeJson } from "./files.js";

/** Makes the run folder and its `manifest.json`, unless they are there. */
export function ensureRunFolder(
  runId: string,
  { name, goal, source, settings, forkedFrom }: RunStarted,
  startedAt = Date.now(),
): void {
  mkdirSync(settings.runDir, { recursive: true, mode: 0o700 });
  const manifest = join(settings.runDir, "manifest.json");
  if (existsSync(manifest)) return;
  writeJson(manifest, {
    run_id: runId,
    name,
    goal,
    start_time: new Date(startedAt).toISOString(),
    pipeline: source.path,
    workspace: settings.cwd,
    forked_from: forkedFrom?.runId,
  });
}
