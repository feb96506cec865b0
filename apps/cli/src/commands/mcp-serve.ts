import type { ModelFlags } from "@attractor/host";
import { serveMcp } from "@attractor/server/mcp";
import type { Command } from "commander";
import { addServiceFlags } from "../flags/run-flags.js";
import { withService } from "../run/open-service.js";
import { printError } from "../terminal/print.js";

export function define(command: Command): void {
  addServiceFlags(command).action(mcpServe);
}

function mcpServe(flags: ModelFlags): Promise<void> {
  // It recovers no runs: a client starts its servers whenever it opens, and that must not spend money.
  return withService(flags, "mcp", (service, _config, signal) => {
    if (process.stdin.isTTY) printError("This command is for an MCP client to start. Press Ctrl-C to stop it.");
    return serveMcp({ service, input: process.stdin, output: process.stdout, signal });
  });
}
