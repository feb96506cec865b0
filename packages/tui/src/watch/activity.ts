import { setImmediate } from "node:timers/promises";
import { describeToolCall, type SessionEvent } from "@attractor/agent";
import type { RunEvent, Runs } from "@attractor/pipeline";
import { checkedText, type NestedStage, nestedStages, TIER_NAMES, type Work } from "../views/stage-text.js";
import { oneLine } from "./labels.js";

const LINES_KEPT = 5;
/** After so many of a long run's events, keys and drawing get a chance. */
const BATCH = 128;

/** The last things that each unfinished stage of a run has done, as harmless lines. */
export class Activity {
  readonly #lines = new Map<string, string[]>();
  readonly #stop = new AbortController();
  #seen = 0;
  #isFollowing = false;

  constructor(
    private readonly runs: Runs,
    private readonly runId: string,
  ) {}

  /** Takes in the run's events until it stops. Call it again when the run has been resumed. */
  async follow(): Promise<void> {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    try {
      let count = 0;
      for await (const event of this.runs.events(this.runId, { follow: true, signal: this.#stop.signal })) {
        if (++count > this.#seen) this.#add(event);
        this.#seen = Math.max(this.#seen, count);
        if (count % BATCH === 0) await setImmediate(undefined, { signal: this.#stop.signal });
      }
    } catch (error) {
      if (!this.#stop.signal.aborted) throw error;
    } finally {
      this.#isFollowing = false;
    }
  }

  /** Reads the command of each running stage that has done nothing to show yet. */
  async loadCommands(work: Work): Promise<void> {
    for (const { runId, serial, status } of nestedStages(work)) {
      const key = `${runId} ${serial}`;
      if (status !== "running" || this.#lines.has(key)) continue;
      const { command } = await this.runs.readStage(runId, serial);
      if (!this.#lines.has(key)) this.#lines.set(key, command ? [oneLine(`$ ${command}`)] : []);
    }
  }

  of({ runId, serial }: NestedStage): readonly string[] {
    return this.#lines.get(`${runId} ${serial}`) ?? [];
  }

  close(): void {
    this.#stop.abort();
  }

  #add(event: RunEvent): void {
    if (event.type === "child") this.#add(event.event);
    if (!("serial" in event)) return;
    const key = `${event.runId} ${event.serial}`;
    const text = oneLine(textOf(event) ?? "");
    if (event.type === "stage_completed" || event.type === "stage_failed") this.#lines.delete(key);
    else if (text) this.#lines.set(key, [...(this.#lines.get(key) ?? []), text].slice(-LINES_KEPT));
  }
}

function textOf(event: RunEvent): string | undefined {
  switch (event.type) {
    case "agent":
      return agentText(event.event);
    case "verification_started":
      return `verifying: ${TIER_NAMES[event.tier]}`;
    case "verification_checked":
      return checkedText(event);
    case "steered":
      return `was told: ${event.text}`;
    default:
      return undefined;
  }
}

function agentText(event: SessionEvent): string | undefined {
  switch (event.type) {
    case "user_input":
      return `> ${event.text}`;
    case "assistant_text_end":
      return event.text;
    case "tool_call_start":
      return `• ${describeToolCall(event.name, event.arguments)}`;
    case "tool_call_end":
      return event.isError ? `✗ ${event.output}` : undefined;
    case "retrying":
      return `↻ ${event.reason}`;
    default:
      return undefined;
  }
}
