import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { own } from "../graph/graph.js";
import type { Pipeline, PipelineSource } from "../graph/pipeline.js";

/** Where commands find a pipeline's scripts. No node's folder has a dot in its name. */
export function scriptsFolder(runDir: string): string {
  return join(runDir, ".scripts");
}

/** Writes out the scripts as the journal has them, so that no edit in the workspace can change a gate. */
export function writeScripts(runDir: string, { scripts }: Pipeline, { files }: PipelineSource): void {
  for (const name of scripts) {
    const text = own(files, name);
    const path = join(scriptsFolder(runDir), name);
    // Another stage may be running it.
    if (text === undefined || (existsSync(path) && readFileSync(path, "utf8") === text)) continue;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, text, { mode: 0o700 });
  }
}
