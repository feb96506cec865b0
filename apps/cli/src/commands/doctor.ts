import { examine } from "@attractor/config";
import { findingText } from "@attractor/tui/listings";
import { painterFor } from "@attractor/tui/text";
import type { Command } from "commander";
import { cwdFlag, jsonFlag } from "../common-flags.js";
import { ExitStatus } from "../exit-status.js";
import { printJson } from "../terminal/print.js";

export function define(command: Command): void {
  command.addOption(cwdFlag()).addOption(jsonFlag("check")).action(doctor);
}

async function doctor({ cwd, json }: { cwd?: string; json?: boolean }): Promise<void> {
  const findings = await examine({ workspace: cwd });
  if (findings.some(({ status }) => status === "problem")) process.exitCode = ExitStatus.failed;
  if (json) return findings.forEach(printJson);
  const paint = painterFor(process.stdout);
  for (const finding of findings) process.stdout.write(`${findingText(finding, paint)}\n`);
}
