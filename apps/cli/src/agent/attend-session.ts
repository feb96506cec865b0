import type { SessionPlace, SettledFlags } from "@attractor/host";
import { ExitStatus } from "../terminal/errors.js";
import { watchInterruption } from "../terminal/interruption.js";
import { note } from "../terminal/print.js";
import { sessionHost } from "./session-host.js";

/** Runs the interactive session, and says how to come back to it. */
export async function attendSession(place: SessionPlace, flags: SettledFlags): Promise<void> {
  const { runInteractive } = await import("@attractor/tui");
  const { signal, release } = watchInterruption();
  try {
    const { sessionId } = await runInteractive({
      host: sessionHost(place, flags),
      terminal: { input: process.stdin, output: process.stdout },
      id: place.id,
      theme: place.config.settings.theme,
      env: process.env,
      signal,
    });
    if (sessionId) note("bold", `\nTo go on: attractor resume ${sessionId}`);
    if (signal.aborted) process.exitCode = ExitStatus.interrupted;
  } finally {
    release();
  }
}
