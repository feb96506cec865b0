import { type ReplayDifference, readPipelineSource, replayRun } from "@attractor/pipeline";
import type { Command } from "commander";
import { ExitStatus } from "../exit-status.js";
import { RUN_ARGUMENT } from "../run/run-flags.js";
import { print, printJson } from "../terminal/print.js";
import { counted } from "../testing/counted.js";
import { withStore } from "../with-store.js";

interface ReplayFlags {
  readonly pipeline?: string;
  readonly all?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<id>", RUN_ARGUMENT)
    .option("--pipeline <file>", "an edited pipeline to feed the run's outcomes through")
    .option("--all", "show each difference up to the first in routing, not only the first")
    .option("--json", "print the result as JSON")
    .action(replay);
}

async function replay(id: string, { pipeline, all, json }: ReplayFlags): Promise<void> {
  const source = pipeline === undefined ? undefined : await readPipelineSource(pipeline);
  const { runId, stages, differences } = await withStore((store) => replayRun(store, id, { source }));
  const ok = differences.length === 0;
  if (!ok) process.exitCode = ExitStatus.failed;
  if (json) return printJson({ runId, ok, stages, differences });
  if (ok) return print(`Run ${runId}: all ${counted(stages, "stage")} have the same routes and prompts.`);

  const shown = all ? differences : differences.slice(0, 1);
  print(shown.map(describe).join("\n\n"));
  const last = differences.at(-1);
  const routing = last?.kind === "route" ? `Routing differs after ${last.node}.` : "Routing is the same to the end.";
  const more = differences.length - shown.length;
  print(`\n${routing}${more > 0 ? ` --all shows ${counted(more, "more difference")}.` : ""}`);
}

function describe({ kind, node, visit, attempt, path, recorded, replayed }: ReplayDifference): string {
  const place = `${node} (visit ${visit}${attempt > 1 ? `, attempt ${attempt}` : ""})`;
  const details =
    kind === "route" ? [`recorded: ${recorded}`, `replayed: ${replayed}`] : changedLines(recorded, replayed);
  const body = [`path: ${path.join(" -> ")}`, ...details].join("\n").replace(/^/gm, "  ");
  return `The ${kind} ${kind === "route" ? "after" : "of"} ${place} differs.\n${body}`;
}

/** The lines between what the two texts begin with and what they end with. */
function changedLines(recorded: string, replayed: string): string[] {
  const [before, after] = [recorded.split("\n"), replayed.split("\n")];
  for (const end of [0, -1]) {
    while (before.length > 0 && before.at(end) === after.at(end))
      for (const lines of [before, after]) lines.splice(end, 1);
  }
  return [...before.map((line) => `- ${line}`), ...after.map((line) => `+ ${line}`)];
}
