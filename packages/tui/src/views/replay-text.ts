import type { Replay, ReplayDifference } from "@attractor/pipeline";
import { counted } from "../text/wording.js";

/** What a replay found: its first difference, or `all` of them. */
export function replayText({ runId, stages, differences }: Replay, { all }: { readonly all?: boolean }): string {
  const last = differences.at(-1);
  if (!last) return `Run ${runId}: all ${counted(stages, "stage")} have the same routes and prompts.`;

  const shown = all ? differences : differences.slice(0, 1);
  const routing = last.kind === "route" ? `Routing differs after ${last.node}.` : "Routing is the same to the end.";
  const more = differences.length - shown.length;
  const verdict = `${routing}${more > 0 ? ` --all shows ${counted(more, "more difference")}.` : ""}`;
  return [...shown.map(describe), verdict].join("\n\n");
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
