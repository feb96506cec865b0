import type { ApprovalAnswer, ApprovalRequest } from "@attractor/agent";
import type { Canvas } from "../render/canvas.js";
import { renderDiff } from "../render/diff.js";
import { highlight } from "../render/highlight.js";
import { harmless } from "../text/harmless.js";
import { hang } from "../text/width.js";
import type { Dialogs, Option } from "./dialogs.js";
import type { Transcript } from "./transcript.js";

/**
 * Asks whether a call may run. All of its command or diff goes into the scrollback, since the live region may be too
 * small for it. Undefined means that the user wants the turn stopped.
 */
export async function askApproval(
  request: ApprovalRequest,
  signal: AbortSignal,
  { transcript, dialogs }: { readonly transcript: Transcript; readonly dialogs: Dialogs },
): Promise<ApprovalAnswer | undefined> {
  const { paint, width } = transcript.canvas;
  const heading = `${paint("bold", harmless(request.toolName))} needs approval: ${harmless(request.reason)}`;
  transcript.block([...hang(paint("yellow", "? "), heading, width), ...subjectRows(request, transcript.canvas)]);

  const always: Option<"always"> = { key: "a", label: `Always allow ${request.rules.join(", ")}`, value: "always" };
  const options: Option<ApprovalAnswer["decision"]>[] = [
    { key: "y", label: "Yes, once", value: "once" },
    ...(request.rules.length > 0 ? [always] : []),
    { key: "n", label: "No, and say why", value: "deny", isSafe: true },
  ];
  const title = request.command ? "Run this command?" : request.diff ? "Make this change?" : "Allow this call?";
  for (;;) {
    const decision = await dialogs.choose(title, options, { signal });
    if (decision !== "deny") return decision && { decision };
    const reason = await dialogs.askText("Why not? The agent is told. It may be left empty.", signal);
    if (reason !== undefined) return { decision, reason: reason.trim() || undefined };
  }
}

function subjectRows({ command, diff, arguments: args }: ApprovalRequest, canvas: Canvas): string[] {
  if (diff) return renderDiff(diff, canvas);
  const text = harmless(command ?? JSON.stringify(args, undefined, 2) ?? "");
  return highlight(text, command ? "bash" : "json", canvas.paint).flatMap((line, index) =>
    hang(command && index === 0 ? canvas.paint("dim", "  $ ") : "    ", line, canvas.width, { at: "characters" }),
  );
}
