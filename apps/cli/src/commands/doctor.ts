import { examine } from "@attractor/config";
import { harmless, painterFor } from "@attractor/tui/text";
import type { Command } from "commander";
import { ExitStatus } from "../exit-status.js";
import { printJson } from "../terminal/print.js";

const STYLES = { ok: "green", note: "yellow", problem: "red" } as const;
const INDENT = " ".repeat(19);

export function define(command: Command): void {
  command
    .option("--cwd <dir>", "the workspace (default: the current directory)")
    .option("--json", "print one line of JSON for each check")
    .action(doctor);
}

async function doctor({ cwd, json }: { cwd?: string; json?: boolean }): Promise<void> {
  const findings = await examine({ workspace: cwd });
  if (findings.some(({ status }) => status === "problem")) process.exitCode = ExitStatus.failed;
  if (json) return findings.forEach(printJson);
  const paint = painterFor(process.stdout);
  for (const { check, status, detail, remedy } of findings) {
    const text = harmless([detail, remedy].filter(Boolean).join("\n")).replaceAll("\n", `\n${INDENT}`);
    process.stdout.write(`${paint(STYLES[status], status.padEnd(8))} ${check.padEnd(9)} ${text}\n`);
  }
}
