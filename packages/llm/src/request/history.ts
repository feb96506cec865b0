import type { ProviderPart, TextPart, ThinkingPart, ToolCallPart } from "../model/content.js";

/** A file that is ready to send: its bytes in base64, or else a web address. */
export type Media = {
  kind: "image" | "audio" | "document";
  mediaType: string;
  fileName?: string;
  detail?: "auto" | "low" | "high";
} & ({ base64: string; url?: undefined } | { url: string; base64?: undefined });

export type UserPart = TextPart | Media | ProviderPart;
export type AssistantPart = TextPart | ThinkingPart | ToolCallPart | ProviderPart;

/** A tool's result, beside what the wire needs to know of its call. */
export interface PairedResult {
  call: ToolCallPart;
  text: string;
  isError: boolean;
  image?: Media;
}

/** An assistant turn with calls is always followed by a tool turn that answers each of them, in order. */
export type Turn =
  | { role: "user"; parts: UserPart[]; name?: string }
  | { role: "assistant"; parts: AssistantPart[] }
  | { role: "tool"; results: PairedResult[] };

/** A conversation that any provider would accept. */
export interface History {
  system: string;
  turns: Turn[];
}

export const mediaUrl = (media: Media): string => media.url ?? `data:${media.mediaType};base64,${media.base64}`;

/** For protocols that have no flag for a failed tool. */
export const resultText = ({ text, isError }: PairedResult): string =>
  isError && !/^error\b/i.test(text) ? `Error: ${text}` : text;

export const textOf = (parts: readonly (UserPart | AssistantPart)[]): string =>
  parts.flatMap((part) => (part.kind === "text" ? [part.text] : [])).join("\n\n");
