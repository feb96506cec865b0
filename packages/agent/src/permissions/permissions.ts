import type { ToolContext, ToolInvocation } from "../tools/agent-tool.js";
import type { Approver, Authorization, PermissionOptions } from "./approval.js";

/** Decides whether calls may run. A session and its subagents share one. */
export class Permissions {
  readonly #options: PermissionOptions;
  readonly #approve: Approver | undefined;
  readonly #allow: string[];

  /** `workspace` is the folder in which `auto` lets edits run. With no `approve`, a call that would ask is denied. */
  constructor(options: PermissionOptions & { workspace: string; approve?: Approver }) {
    this.#options = options;
    this.#approve = options.approve;
    this.#allow = [...(options.allow ?? [])];
  }

  /** Adds allow rules, such as those that an earlier `always` saved. */
  allow(rules: readonly string[]): void {
    this.#allow.push(...rules);
  }

  /** Judges a call, and asks if it must. It rejects if the context's signal aborts while it waits for an answer. */
  async authorize(invocation: ToolInvocation, context: ToolContext): Promise<Authorization> {
    const { name, risk } = invocation.tool;
    if (this.#options.mode === "full" || risk === "none" || risk === "read") return { verdict: "allowed" };
    const reason = `${name} needs approval`;
    if (!this.#approve || this.#options.mode === "read-only") return { verdict: "denied", reason };
    const request = { toolName: name, risk, summary: name, reason, arguments: invocation.arguments, rules: [] };
    const { decision } = await this.#approve(request, context.signal);
    if (decision === "pause") return { verdict: "paused", reason };
    return decision === "deny" ? { verdict: "denied", reason } : { verdict: "allowed" };
  }
}
