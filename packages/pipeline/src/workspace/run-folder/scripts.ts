import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { own } from "../../language/text/own.js";
import type { Ledger } from "../../record/ledger.js";

interface ScriptedRun {
  readonly pipeline: Pipeline;
  readonly ledger: Ledger;
  readonly settings: { readonly runDir: string };
}

/** Where commands find a pipeline's scripts. No node's folder has a dot in its name. */
export function scriptsFolder(runDir: string): string {
  return join(runDir, ".scripts");
}

/** Writes out the scripts as the journal has them. That is done again before each gate, so no edit can change one. */
export function writeScripts({ pipeline, settings, ledger }: ScriptedRun): void {
  const { files } = ledger.history.started.source;
  for (const name of pipeline.scripts) {
    const text = own(files, name);
    const path = join(scriptsFolder(settings.runDir), name);
    // Another stage may be running it.
    if (text === undefined || (existsSync(path) && readFileSync(path, "utf8") === text)) continue;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // What stands there may be a link.
    rmSync(path, { force: true });
    writeFileSync(path, text, { mode: 0o700 });
  }
}
