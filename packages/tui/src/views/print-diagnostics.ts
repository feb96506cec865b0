import { type Diagnostic, formatDiagnostic } from "@attractor/pipeline";
import { harmless } from "../text/harmless.js";
import { painterFor } from "../text/paint.js";

const COLOURS = { error: "red", warning: "yellow", info: "cyan" } as const;

/** Prints diagnostics, in colour on a terminal. */
export function printDiagnostics(diagnostics: readonly Diagnostic[], stream: NodeJS.WriteStream): void {
  const paint = painterFor(stream);
  for (const diagnostic of diagnostics) {
    const { severity } = diagnostic;
    const text = harmless(formatDiagnostic(diagnostic))
      .replace(`: ${severity}: `, `: ${paint(COLOURS[severity], severity)}: `)
      .replace(/(?<=^ +\| \s*)\^$/m, (caret) => paint(COLOURS[severity], caret))
      .replace(/(?<=^ {2})fix:/m, (word) => paint("green", word));
    stream.write(`${text}\n`);
  }
}
