import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

/** Starts the Chromium that is on the PATH, with none of its own traffic. */
export function launchChromium() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error(`Install Chromium: none of ${NAMES.join(", ")} is on the PATH.`);
  // It makes a socket in its temporary folder, and a socket's path must be short.
  const env = { ...process.env, TMPDIR: "/tmp" };
  return chromium.launch({ executablePath, env, args: [...OFFLINE, "--disable-gpu", "--no-first-run"] });
}
