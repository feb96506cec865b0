// The model of the stored homes. It goes by their tasks' own words and the tools on offer, so any release's prompts suit it.
import { join } from "node:path";
import { outsideAgents } from "@attractor/acp";

export const MODEL = "claude-haiku-4-5";

export const call = (name, input) => ({ toolCalls: [{ name, arguments: input }] });

export const textOf = ({ messages }) =>
  messages.flatMap(({ content }) => content.map((part) => part.text ?? part.toolResult?.content ?? "")).join("\n");

const SUBTASK = {
  id: "add",
  depends_on: [],
  task: "Add a line to goal.txt.",
  acceptance: { command: "test -s goal.txt" },
};

/** The file that a request's task is about. Earlier stages' tasks may be quoted before it, and so the last one counts. */
export const fileOf = (request) => [...textOf(request).matchAll(/Add a line to (\w+\.txt)/g)].at(-1)?.[1];

export function model({ request }) {
  const offers = (name) => request.tools?.some((tool) => tool.name === name);
  if (offers("submit_plan")) return call("submit_plan", { subtasks: [SUBTASK] });
  if (offers("report_verdict")) return call("report_verdict", { verdict: "pass", reasons: "The line is there." });
  if (!offers("shell"))
    return JSON.stringify({ entries: [{ kind: "decision", text: "Lines of notes end in a tilde." }] });
  const hasWorked = request.messages.at(-1).role === "tool";
  if (!hasWorked) return call("shell", { command: `echo line >> ${fileOf(request)}` });
  return { text: "It is added.", ...(offers("report_outcome") && call("report_outcome", { outcome: "success" })) };
}

/** The outside agent `scripted`, which answers any prompt with these steps. */
export function outsideAgent(steps) {
  const program = join(import.meta.dirname, "../../../../packages/acp/test/scripted-agent.mjs");
  return outsideAgents({
    scripted: { command: process.execPath, args: [program, JSON.stringify({ turns: [steps] })] },
  });
}
