// Which call of a tool such as `report_outcome` is an agent's last word. The built-in agent's turn ends at that call,
// and its subagents lack the tool. An outside agent may go on after it, and hands its tools to its subagents.
import { isDeepStrictEqual } from "node:util";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Call } from "./calls.js";

export interface Report {
  readonly name: string;
  readonly arguments: unknown;
}

/** A call that the agent has told us of. */
export interface Announced {
  readonly update: ToolCallUpdate;
  readonly call: Call;
}

/** Claude Code marks its subagents' calls. The others do not tell of them. */
const bySubagentSchema = z.object({ claudeCode: z.object({ parentToolUseId: z.string() }) });
const approvalSchema = z.union([z.object({ outcome: z.literal("success") }), z.object({ verdict: z.literal("pass") })]);
const STARTS_SUBAGENT = /^(agent|task|spawn_?agent)$/i;
const ENDS_IN_FAILURE = /^\W*(outcome|verdict)\W*[=:]\W*fail\W*$/i;

export class Reports {
  #received: Report[] = [];
  /** One may outlive the prompt that started it. */
  #hasSubagents = false;

  add(report: Report): void {
    this.#received.push(report);
  }

  /** The report that stands at the end of a prompt, given its calls in order and its last text. */
  take(calls: readonly Announced[], text: string): Report | undefined {
    const received = this.#received;
    this.#received = [];
    this.#hasSubagents ||= calls.some(({ update, call }) => update.kind === "think" || STARTS_SUBAGENT.test(call.name));
    const own = calls.flatMap(({ update, call }) => (bySubagentSchema.safeParse(update._meta).success ? [] : call));
    const report = received.findLast((report) => !this.#hasSubagents || own.some((call) => isCallOf(report, call)));
    if (!report) return undefined;

    const at = own.findLastIndex((call) => isCallOf(report, call));
    const wentOn = at >= 0 && own.slice(at + 1).some(({ name, risk }) => name === "shell" || risk === "edit");
    const lastLine = text.trim().split("\n").at(-1) ?? "";
    const isTakenBack = approvalSchema.safeParse(report.arguments).success && ENDS_IN_FAILURE.test(lastLine);
    return wentOn || isTakenBack ? undefined : report;
  }
}

/** Some agents do not tell a call's arguments, so only those that both have are compared. */
function isCallOf(report: Report, call: Call): boolean {
  const agrees = ([key, value]: [string, unknown]): boolean =>
    !Object.hasOwn(call.arguments, key) || isDeepStrictEqual(call.arguments[key], value);
  return call.risk === "none" && call.name === report.name && Object.entries(report.arguments ?? {}).every(agrees);
}
