import { Store } from "@attractor/store";
import type { Command } from "commander";
import { resumeSession } from "../agent/resume-session.js";
import { addSessionFlags, type SessionFlags } from "../agent/session-flags.js";
import { attractorHome } from "../home.js";
import { addModelFlags } from "../model-flags.js";

export function define(command: Command): void {
  addSessionFlags(addModelFlags(command))
    .argument("<id>", "a session's id, or the start of it")
    .option("--json", "print one JSON event a line")
    .action(resume);
}

async function resume(id: string, flags: SessionFlags): Promise<void> {
  const store = await Store.open(attractorHome());
  try {
    await resumeSession(store, id, flags);
  } finally {
    store.close();
  }
}
