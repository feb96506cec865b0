import type { ProfileName } from "@attractor/agent";
import type { AgentSettings } from "@attractor/config";
import type { ReasoningEffort } from "@attractor/llm";
import { type Command, Option } from "commander";
import { parseCount, parseText } from "../flag-values.js";
import type { ModelFlags } from "../model-flags.js";

const PROFILES: readonly ProfileName[] = ["anthropic", "openai", "gemini", "compact", "chat"];
const EFFORTS: readonly ReasoningEffort[] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

/** The flags that a session keeps for its resume. */
export interface KeptFlags extends ModelFlags {
  readonly profile?: ProfileName;
  readonly effort?: ReasoningEffort;
  readonly contextWindow?: number;
  readonly maxTurns?: number;
  readonly until?: string;
  readonly untilMarker?: string;
  readonly maxIterations?: number;
  /** The settings that have no flag, as they were when the session began. */
  readonly settings?: AgentSettings;
}

export interface SessionFlags extends KeptFlags {
  readonly prompt?: string;
  readonly json?: boolean;
}

/** Adds the flags that only a session takes. */
export function addSessionFlags(command: Command): Command {
  return command
    .option("-p, --prompt <text>", "do this one task, without a terminal session; - reads it from stdin", parseText)
    .addOption(new Option("--profile <name>", "the prompt and tools, if not those for the model").choices(PROFILES))
    .addOption(new Option("--effort <level>", "how hard the model thinks").choices(EFFORTS))
    .option("--context-window <tokens>", "the model's window, if it is not known", parseCount)
    .option("--max-turns <count>", "stop after this many replies in the session", parseCount)
    .option("--until <command>", "keep the agent working until this command passes", parseText)
    .option("--until-marker <text>", "keep the agent working until it says this", parseText)
    .option("--max-iterations <count>", "the most attempts for --until and --until-marker (default: 50)", parseCount);
}
