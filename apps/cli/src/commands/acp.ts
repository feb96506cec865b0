import { serveAgent } from "@attractor/acp/internal/server";
import type { StoredFlags } from "@attractor/host";
import type { Command } from "commander";
import { EditorHost } from "../agent/editor-host.js";
import { addModelFlags } from "../flags/run-flags.js";
import { addTuningFlags } from "../flags/session-flags.js";
import { interruptibly } from "../terminal/interruption.js";
import { printError } from "../terminal/print.js";

export function define(command: Command): void {
  addModelFlags(addTuningFlags(command)).action(acp);
}

async function acp(flags: StoredFlags): Promise<void> {
  const host = new EditorHost(flags);
  try {
    if (process.stdin.isTTY) printError("This command is for an editor to start. Press Ctrl-C to stop it.");
    await interruptibly((signal) => serveAgent({ host, input: process.stdin, output: process.stdout, signal }));
  } finally {
    await host.close();
  }
}
