import type { ReadyMadeInput, ReadyMadePipeline } from "@attractor/pipeline";
import { formatTable, shorten } from "../text/format.js";

const DEFAULT_LENGTH = 45;

/** What a ready-made pipeline does, delivers and takes. Long defaults are cut short, unless `inFull`. */
export function readyMadeText(
  { name, description, deliverables, inputs }: ReadyMadePipeline,
  { inFull }: { readonly inFull: boolean },
): string {
  const brief = inputs.map((input) => ({ ...input, default: input.default && shorten(input.default, DEFAULT_LENGTH) }));
  return `${name}: ${description}\n  Delivers: ${deliverables}\n${inputLines(inFull ? inputs : brief)}`;
}

/** Each input as its flag, with its meaning and its default. */
export function inputLines(inputs: readonly ReadyMadeInput[]): string {
  const rows = inputs.map(({ name, description, default: usual }) => [
    name === "goal" ? "  --goal TEXT" : `  --var ${name}=...`,
    `${description} (${usual === undefined ? "required" : `default: ${usual}`})`,
  ]);
  return formatTable(rows).join("\n");
}
