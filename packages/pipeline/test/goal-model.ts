import { calls, done, textOf } from "./scratch.js";

/** A subtask that is done when `ID.txt` says "done". */
export const subtask = (id, depends_on = [], more = {}) => ({
  ...{ id, depends_on, task: `Write ${id}.txt.`, acceptance: { command: `grep -q done ${id}.txt` } },
  ...more,
});
export const submits = (subtasks, more = {}) => calls("submit_plan", { subtasks, ...more });
export const shell = (command) => calls("shell", { command });
export const judges = (verdict, reasons = "I looked.") => calls("report_verdict", { verdict, reasons });

export const DIAMOND = [
  subtask("base"),
  subtask("left", ["base"]),
  subtask("right", ["base"]),
  subtask("top", ["left", "right"]),
];

/** Who a request is from: the planner, a judge, the extractor, or the subtask with this id. */
export function roleOf(request) {
  const has = (name) => request.tools?.some((tool) => tool.name === name);
  if (has("submit_plan")) return "planner";
  if (has("report_verdict")) return "judge";
  return has("report_outcome") ? /carrying out the stage "(\w+)"/.exec(textOf(request))[1] : "extractor";
}

/**
 * A model for every part in a goal's run. A part's script is a list of its replies, or a function that may leave a reply
 * to the default: a subtask writes its file, a judge passes the work, and the extractor notes nothing.
 */
export function goalModel(parts) {
  const asked = [];
  const requestsOf = (role) => asked.filter((each) => each.role === role);
  async function script(context) {
    const role = roleOf(context.request);
    const part = parts[role];
    const count = requestsOf(role).length;
    const text = textOf(context.request);
    asked.push({ role, text, turn: context.turn, request: context.request });
    const reply = typeof part === "function" ? await part({ ...context, text, count }) : part?.[count];
    if (reply !== undefined) return reply;
    if (role === "judge") return judges("pass");
    if (role === "extractor") return '{"entries": []}';
    return context.turn === 0 ? shell(`echo done >> ${role}.txt`) : done("It is written.");
  }
  return { script, asked, requestsOf };
}
