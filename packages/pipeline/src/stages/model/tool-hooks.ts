import type { SessionHooks } from "@attractor/agent";
import { tailOf } from "@attractor/agent/internal";
import { type PreparedCommand, prepareCommand, readResult } from "../commands/prepare-command.js";
import type { StageContext } from "../context/stage-context.js";
import { statusHooks } from "./workspace-status.js";

const TIMEOUT_MS = 60_000;

interface Call {
  readonly id: string;
  readonly name: string;
  readonly arguments: unknown;
}

/** The author's commands around each of a model's tool calls. They get the call as JSON on their input. */
export function toolHooks(stage: StageContext): SessionHooks {
  const { preToolHook, postToolHook } = stage.node.llm;
  const status = statusHooks(stage);
  // They are prepared before a model is paid, since a value that one of them names may be refused.
  const [pre, post] = [preToolHook, postToolHook].map((hook) => hook && prepareCommand(stage, hook, "hook"));

  /** Resolves to the hook's complaint, if it failed. */
  async function run(
    kind: string,
    { script, env }: PreparedCommand,
    call: Call,
    more: object,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const result = await stage.changes.record(() =>
      stage.shells.run(script, {
        timeoutMs: TIMEOUT_MS,
        env: { ...env, ATTRACTOR_TOOL_NAME: call.name, ATTRACTOR_TOOL_CALL_ID: call.id },
        stdin: JSON.stringify({
          node: stage.node.id,
          tool: call.name,
          call_id: call.id,
          arguments: call.arguments,
          ...more,
        }),
        signal,
      }),
    );
    signal.throwIfAborted();
    const { exitCode, timedOut, stdout, stderr, stop } = readResult(result, "hook");
    if (exitCode === 0 && !timedOut) return undefined;
    const said = tailOf(stderr.trim() || stdout.trim(), 1000);
    const how = timedOut ? "timed out" : `exited with status ${exitCode}`;
    const complaint = `tool_hooks.${kind} ${how} for ${call.name}${said && `: ${said}`}${stop && `. ${stop}`}`;
    stage.warn(complaint);
    return complaint;
  }

  return {
    beforeRequest: () => stage.save(),
    async beforeToolCall(call, signal) {
      await stage.save();
      status.beforeToolCall(call, signal);
      if (!pre || call.name === "report_outcome") return undefined;
      const skip = await run("pre", pre, call, {}, signal);
      return skip === undefined ? undefined : { skip };
    },
    async afterToolCall(call, { output, isError = false }, signal) {
      await status.afterToolCall(call, { output }, signal);
      if (!post || call.name === "report_outcome") return;
      await run("post", post, call, { output, is_error: isError }, signal);
    },
  };
}
