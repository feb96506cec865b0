import type { SessionSummary, Spend } from "@attractor/agent";
import type { ModelInfo } from "@attractor/llm";
import type { RunListing } from "@attractor/pipeline";
import type { MemoryEntry } from "@attractor/store";
import { costLabel, formatTable, formatTime, shorten } from "../text/format.js";
import { harmlessLine } from "../text/harmless.js";

interface SessionListing extends Pick<Spend, "costUsd" | "unpricedTokens">, Pick<SessionSummary, "model" | "title"> {
  readonly sessionId: string;
  readonly updatedAt: number;
}

export function runsTable(runs: readonly RunListing[]): string {
  const rows = runs.map((run) => [
    run.runId,
    run.status,
    formatTime(run.startedAt),
    run.simulate ? "simulated" : costLabel(run),
    shorten(harmlessLine([run.name, run.goal].filter(Boolean).join(": ")), 60),
  ]);
  return table(["RUN", "STATUS", "STARTED", "COST", "PIPELINE"], rows);
}

export function sessionsTable(sessions: readonly SessionListing[]): string {
  const rows = sessions.map((session) => [
    session.sessionId,
    formatTime(session.updatedAt).slice(0, 16),
    harmlessLine(session.model),
    costLabel(session),
    shorten(harmlessLine(session.title), 50),
  ]);
  return table(["SESSION", "LAST USED", "MODEL", "COST", "FIRST MESSAGE"], rows);
}

export function memoryTable(entries: readonly MemoryEntry[]): string {
  const rows = entries.map(({ id, kind, verified, createdAt, text }) => [
    String(id),
    kind,
    verified ? "yes" : "no",
    formatTime(createdAt),
    harmlessLine(text),
  ]);
  return table(["ID", "KIND", "VERIFIED", "LEARNED", "ENTRY"], rows);
}

export function modelsTable(models: readonly Partial<ModelInfo>[]): string {
  const figure = (text = "?"): string => text.padStart(6);
  const rows = models.map(({ id = "", provider = "?", contextWindow, aliases = [], ...prices }) => [
    harmlessLine(id),
    harmlessLine(provider),
    figure(contextWindow === undefined ? undefined : `${Math.round(contextWindow / 1000)}k`),
    figure(prices.inputCostPerMillion?.toFixed(2)),
    figure(prices.outputCostPerMillion?.toFixed(2)),
    harmlessLine(aliases.join(", ")),
  ]);
  return table(["MODEL", "PROVIDER", "WINDOW", "$ IN", "$ OUT", "ALSO CALLED"], rows);
}

function table(heading: readonly string[], rows: readonly string[][]): string {
  return formatTable([heading, ...rows]).join("\n");
}
