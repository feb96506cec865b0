import type { ModelFlags } from "@attractor/host";
import { serveMcp } from "@attractor/server/mcp";
import type { Command } from "commander";
import { addServiceFlags } from "../flags/run-flags.js";
import { openService } from "../run/open-service.js";
import { withStore } from "../settings/read-settings.js";
import { watchInterruption } from "../terminal/interruption.js";
import { printError } from "../terminal/print.js";

export function define(command: Command): void {
  addServiceFlags(command).action(mcpServe);
}

function mcpServe(flags: ModelFlags): Promise<void> {
  return withStore(
    async (store, config) => {
      // It recovers no runs: a client starts its servers whenever it opens, and that must not spend money.
      const service = openService(store, config, flags, "mcp");
      const { signal, release } = watchInterruption();
      try {
        if (process.stdin.isTTY) printError("This command is for an MCP client to start. Press Ctrl-C to stop it.");
        await serveMcp({ service, input: process.stdin, output: process.stdout, signal });
      } finally {
        await service.close();
        release();
      }
    },
    { flags },
  );
}
