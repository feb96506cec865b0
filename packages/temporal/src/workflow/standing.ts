import type { Spend } from "@attractor/agent";
import type { Pipeline } from "@attractor/pipeline";
import type { Attempted, RunSettings } from "@attractor/pipeline/internal/driver";
import type { RunState } from "@attractor/pipeline/internal/engine";
import type { Answer, Entry, Receipt, Request, Rest, RunPlace } from "../protocol.js";

/** A stage that the engine has ordered, and that no worker has. */
export interface Wait {
  /** When it is to be launched. A question without this waits for its answer however long that takes. */
  readonly dueAt?: number;
  /** It has asked a question: how it paused, and the answers that it has seen and had no use for. */
  readonly asked?: Attempted & { readonly offered: readonly string[] };
}

/** All that the workflow knows. It is the input of each execution, so continuing as new loses nothing. */
export interface Standing {
  readonly run: RunPlace;
  readonly startedAt: number;
  readonly pipeline: Pipeline;
  readonly heartbeatTimeoutMs: number;
  readonly maxHistoryEvents: number;
  readonly engine: RunState;
  readonly waits: Map<number, Wait>;
  readonly requests: Request[];
  settings: RunSettings;
  status: "new" | "running" | "success" | "fail" | "paused" | "cancelled";
  rest?: Rest;
  saved: number;
  tail: Entry[];
  lastAt: number;
  receipts: Receipt[];
  answers: Answer[];
  /** The latest questions that have been answered by their id. */
  answered: string[];
  launches: number;
  spent: Spend;
  /** The time that earlier sittings took, and when this one began. */
  activeMs: number;
  openedAt: number;
}

/** A `Standing` as JSON. */
export interface PackedStanding {
  readonly run: RunPlace;
  readonly standing: string;
}

/** JSON has no maps. Each array and each map is given a tag, so that nothing that a stage reports can pass for one. */
export function pack(standing: Standing): PackedStanding {
  return { run: standing.run, standing: JSON.stringify(tagged(standing)) };
}

export function unpack({ standing }: PackedStanding): Standing {
  return JSON.parse(standing, (_key, value: unknown) => {
    if (!Array.isArray(value)) return value;
    const [tag, ...items] = value;
    return tag === "map" ? new Map(items) : items;
  });
}

function tagged(value: unknown): unknown {
  if (value instanceof Map) return ["map", ...Array.from(value, tagged)];
  if (Array.isArray(value)) return ["list", ...value.map(tagged)];
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, tagged(field)]));
}
