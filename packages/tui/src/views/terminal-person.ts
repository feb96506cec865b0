import type { ApprovalRequest } from "@attractor/agent";
import { ConsoleInterviewer, type QuestionOption, type RunServices } from "@attractor/pipeline";
import type { Terminal } from "../terminal/keyboard.js";
import { harmless } from "../text/harmless.js";
import type { ProgressView } from "./progress-view.js";

const ONCE = { key: "Y", label: "Yes, once" };
const NO = { key: "N", label: "No" };
const YES = { key: "Y", label: "Yes" };

/** Puts a run's questions to the person at the terminal. With no terminal there is nobody to ask. */
export function terminalPerson(
  { input, output }: Terminal,
  view: ProgressView,
  interruption: AbortSignal,
): RunServices {
  if (!input.isTTY || !output.isTTY) return {};
  const terminal = new ConsoleInterviewer({ input, output });
  let serial = 0;

  async function choose(
    text: string,
    options: readonly QuestionOption[],
    signal: AbortSignal,
  ): Promise<QuestionOption | undefined> {
    const question = {
      id: `terminal-${++serial}`,
      type: "multiple_choice",
      text: harmless(text),
      options,
      stage: "",
      serial,
    } as const;
    for (;;) {
      const answer = await view.suspend(() => terminal.ask(question, signal));
      if ("skipped" in answer) return undefined;
      const typed = answer.value.trim().toLowerCase();
      const chosen = options.find(({ key, label }) =>
        [key, label.split(",")[0]].some((name) => name?.toLowerCase() === typed),
      );
      if (chosen) return chosen;
    }
  }

  return {
    interviewer: {
      ask: (question, signal) => view.suspend(() => terminal.ask(question, signal)),
      inform: (message) => terminal.inform(message),
    },
    async approve(request, signal) {
      const always = { key: "A", label: `Always, in this stage: ${harmless(request.rules.join(", "))}` };
      const chosen = await choose(
        describeRequest(request),
        request.rules.length > 0 ? [ONCE, always, NO] : [ONCE, NO],
        signal,
      );
      if (!chosen) return { decision: "pause" };
      return { decision: chosen === NO ? "deny" : chosen === ONCE ? "once" : "always" };
    },
    async confirmUnsandboxed(problem) {
      return (
        (await choose(`${problem}\nLet models run commands unconfined in this run?`, [YES, NO], interruption)) === YES
      );
    },
  };
}

function describeRequest({ summary, reason, command, diff }: ApprovalRequest): string {
  return [`Allow this? ${reason}`, command ?? summary, diff].filter(Boolean).join("\n");
}
