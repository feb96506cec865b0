import type { ModelReference } from "@attractor/llm";
import * as z from "zod";
import type { TurnResult } from "../journal/turn-result.js";
import { TurnPaused } from "../journal/turn-result.js";
import type { AgentTool, ToolOutput } from "../tools/agent-tool.js";
import { defineTool } from "../tools/define-tool.js";
import type { SubagentReport, Subagents } from "./subagents.js";

const text = z.string().trim().min(1);
const agentId = z.string().describe("The id that spawn_agent returned.");

/** `resolveModel` gives the parent's model for undefined, and throws for one that cannot be served. */
export function subagentTools(
  subagents: Subagents,
  resolveModel: (model: string | undefined) => Required<ModelReference>,
): AgentTool[] {
  return [
    defineTool({
      name: "spawn_agent",
      description:
        "Start a subagent on a task, and return its id at once. It works in the same files, but sees nothing of this " +
        "conversation. Use it for large, separable work; give subagents that run together different files. " +
        "Get its report with wait before you finish.",
      parameters: z.object({
        task: text.describe("All that it needs to know, and what it should report."),
        working_dir: z.string().optional().describe("The directory that it starts in."),
        model: z.string().optional().describe("Leave this out unless the user named a model."),
        max_turns: z.int().min(0).optional().describe("The most replies that it may make."),
      }),
      risk: "none",
      async execute({ task, working_dir, model, max_turns }) {
        const plan = { task, workingDirectory: working_dir || ".", maxTurns: max_turns };
        return `Subagent ${await subagents.spawn({ ...plan, ...resolveModel(model || undefined) })} is running.`;
      },
    }),
    defineTool({
      name: "send_input",
      description: "Send a message to a subagent. One that has finished takes it as a new task.",
      parameters: z.object({ agent_id: agentId, message: text }),
      risk: "none",
      async execute({ agent_id, message }) {
        await subagents.send(agent_id, message.toWellFormed());
        return `Sent. Subagent ${agent_id} is running.`;
      },
    }),
    defineTool({
      name: "wait",
      description: "Wait for a subagent to finish, and return its report.",
      parameters: z.object({ agent_id: agentId }),
      risk: "none",
      execute: async ({ agent_id }, { signal }) => describeReport(agent_id, await subagents.wait(agent_id, signal)),
    }),
    defineTool({
      name: "close_agent",
      description: "End a subagent, whether or not it has finished. Its changes to files stay.",
      parameters: z.object({ agent_id: agentId }),
      risk: "none",
      async execute({ agent_id }) {
        const finished = await subagents.close(agent_id);
        return `Subagent ${agent_id} is closed. It had ${finished ? "" : "not "}finished.`;
      },
    }),
  ];
}

function describeReport(agent: string, { result, turnsUsed }: SubagentReport): ToolOutput {
  if (result.status === "paused") return new TurnPaused(result.cause, result.reason, result.domains);
  const heading = `Subagent ${agent} ${describeStatus(result)} (turns used: ${turnsUsed}).`;
  return {
    output: `${heading}\n\n${result.text}`.trimEnd(),
    isError: result.status !== "completed" || result.doubt !== undefined,
  };
}

function describeStatus(result: Exclude<TurnResult, { status: "paused" }>): string {
  switch (result.status) {
    case "completed":
      return result.doubt ? `failed: ${result.doubt}` : "completed";
    case "truncated":
      return "failed: its last reply was cut off";
    case "refused":
      return "failed: its model refused";
    case "turn_limit":
      return "failed: it reached its turn limit";
    case "interrupted":
      return "was interrupted; wait again to let it go on";
    case "error":
      return `failed: ${result.error.message}`;
  }
}
