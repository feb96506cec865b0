import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { ToolCall, ToolCallContent, ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import { describeToolCall } from "@attractor/agent";
import { changedPassages, clip, fenced } from "@attractor/agent/internal";
import * as z from "zod";

/** An editor lays out all that it is sent, so a long output loses its middle. */
export const MAX_OUTPUT_LENGTH = 30_000;

const KINDS = new Map<string, ToolKind>([
  ["read_file", "read"],
  ["read_many_files", "read"],
  ["list_dir", "read"],
  ["analyze_code", "read"],
  ["grep", "search"],
  ["glob", "search"],
  ["write_file", "edit"],
  ["edit_file", "edit"],
  ["apply_patch", "edit"],
  ["shell", "execute"],
]);

const placeSchema = z
  .object({
    file_path: z.string().optional(),
    path: z.string().optional(),
    paths: z.array(z.string()).optional(),
    offset: z.int().positive().optional().catch(undefined),
  })
  .catch({});

/** A call as a client first sees it. Its id is new, because some models repeat theirs. */
export function newToolCall(name: string, args: unknown, folder: string): ToolCall {
  const kind = KINDS.get(name) ?? "other";
  // What another's tool means by a path is not known.
  const { file_path, path, paths = [], offset: line } = placeSchema.parse(kind === "other" ? {} : args);
  const locations = [file_path, path, ...paths].flatMap((each) =>
    each ? [{ path: resolve(folder, each), line }] : [],
  );
  return { toolCallId: randomUUID(), name, title: describeToolCall(name, args), kind, locations, rawInput: args };
}

/** A unified diff as a client shows it: each changed passage, and where it is. What passages cannot tell stays a diff. */
export function diffFields(diff: string, folder: string): Pick<ToolCallUpdate, "content" | "locations"> {
  const passages = changedPassages(diff)?.map((passage) => ({ ...passage, path: resolve(folder, passage.path) }));
  if (!passages) return { content: [textContent(fenced(diff.trimEnd(), "diff"))] };
  return {
    content: passages.map(({ path, before, after }) => ({
      type: "diff",
      path,
      oldText: before ?? null,
      newText: after,
    })),
    locations: passages.map(({ path, line }) => ({ path, line })),
  };
}

/** Clients render text as Markdown, which a tool's output is not, and they are no terminals. */
export function outputContent(output: string): ToolCallContent[] {
  const text = stripVTControlCharacters(clip(output, MAX_OUTPUT_LENGTH)).trimEnd();
  return text ? [textContent(fenced(text))] : [];
}

export function textContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}
