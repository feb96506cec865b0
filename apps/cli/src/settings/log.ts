import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SessionEvent } from "@attractor/agent";
import { Masker, messageOf } from "@attractor/agent/internal";
import { logLevels, type Settings } from "@attractor/config";
import type { RunEvent } from "@attractor/pipeline";

type LogLevel = Exclude<(typeof logLevels)[number], "off">;

/** Records that something happened. It never throws. */
export type Log = (level: LogLevel, event: string, fields?: object) => void;

const MAX_BYTES = 5_000_000;

/** A log of JSON lines, which several processes may share. If it cannot be written, `warn` is told once. */
export function openLog(settings: Settings, warn: (message: string) => void): Log {
  const file = settings.log.file ?? join(settings.home, "attractor.log");
  let threshold = logLevels.indexOf(settings.log.level);
  // Events come masked. This is for the messages of errors.
  let masker: Masker | undefined;
  return (level, event, fields) => {
    if (logLevels.indexOf(level) > threshold) return;
    try {
      const stats = statSync(file, { throwIfNoEntry: false });
      if (!stats) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      else if (stats.isFile() && stats.size > MAX_BYTES) renameSync(file, `${file}.1`);
      masker ??= new Masker({ variables: process.env });
      const line = JSON.stringify({
        time: new Date().toISOString(),
        level,
        event,
        pid: process.pid,
        ...masker.maskData(fields),
      });
      appendFileSync(file, `${line}\n`, { mode: 0o600 });
    } catch (error) {
      threshold = logLevels.indexOf("off");
      warn(`Cannot write the log ${file}: ${messageOf(error)}`);
    }
  };
}

type Line = readonly [level: LogLevel, fields: object];

/** A listener that logs what a session does, without its prompts, replies or outputs: those are in its journal. */
export function sessionLogger(settings: Settings, warn: (message: string) => void): (event: SessionEvent) => void {
  const log = openLog(settings, warn);
  return (event) => logSessionEvent(log, event);
}

function logSessionEvent(log: Log, event: SessionEvent): void {
  const line = sessionLine(event);
  if (line) log(line[0], event.type, { sessionId: event.sessionId, ...line[1] });
}

/** Logs what a run does, and its stages' sessions. */
export function logRunEvent(log: Log, event: RunEvent): void {
  const line = runLine(event);
  if (line) log(line[0], event.type, { runId: event.runId, ...line[1] });
  else if (event.type === "agent") logSessionEvent(log, event.event);
  else if (event.type === "child") logRunEvent(log, event.event);
}

function sessionLine(event: SessionEvent): Line | undefined {
  switch (event.type) {
    case "session_start":
      return ["info", { model: event.model, provider: event.provider, resumed: event.resumed }];
    case "processing_end":
      return ["info", { status: event.status, reason: event.reason, ...event.spend }];
    case "request_start":
      return ["debug", { model: event.model }];
    case "spend":
      return ["debug", { model: event.model, ...event.spend }];
    case "tool_call_end":
      return ["debug", { name: event.name, isError: event.isError, durationMs: event.durationMs }];
    case "tool_call_refused":
      return ["warn", { name: event.name }];
    case "retrying":
      return ["warn", { reason: event.reason }];
    case "warning":
      return ["warn", { message: event.message }];
    case "error":
      return ["error", { message: event.message }];
    default:
      return undefined;
  }
}

function runLine(event: RunEvent): Line | undefined {
  switch (event.type) {
    case "run_started":
    case "run_resumed":
      return ["info", { name: event.name }];
    case "run_ended":
      return [
        event.status === "fail" ? "error" : "info",
        { status: event.status, reason: event.reason, costUsd: event.costUsd },
      ];
    case "stage_completed":
      return ["debug", { node: event.node, durationMs: event.durationMs }];
    case "verification_checked":
      return [event.passed ? "debug" : "info", { node: event.node, tier: event.tier, passed: event.passed }];
    case "gate_auto_approved":
      return ["info", { node: event.node, confidence: event.confidence, threshold: event.threshold }];
    case "stage_failed":
      return ["warn", { node: event.node, durationMs: event.durationMs }];
    case "warning":
      return ["warn", { message: event.message }];
    default:
      return undefined;
  }
}
