import { harmless } from "../text/harmless.js";
import { hang } from "../text/width.js";
import type { Canvas } from "./canvas.js";
import { highlight } from "./highlight.js";

const AROUND = 2;

/** Code with line numbers. With `pointAt`, only the lines around that one, which is marked. */
export function renderListing(code: string, language: string, { paint, width }: Canvas, pointAt?: number): string[] {
  const lines = highlight(harmless(code).replace(/\n$/, ""), language, paint);
  const digits = String(lines.length).length;
  return lines.flatMap((line, index) => {
    const number = index + 1;
    if (pointAt !== undefined && Math.abs(number - pointAt) > AROUND) return [];
    const label = String(number).padStart(digits);
    const gutter = number === pointAt ? paint("red", `  ❯ ${label}  `) : paint("dim", `    ${label}  `);
    return hang(gutter, line, width, { at: "characters" });
  });
}
