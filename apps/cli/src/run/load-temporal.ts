import { codeOf } from "@attractor/agent/internal";
import type { CommandEntry } from "@attractor/temporal";
import manifest from "../../package.json" with { type: "json" };
import { UsageError } from "../terminal/errors.js";

const PACKAGE = "@attractor/temporal";

/** Loads the optional package from wherever this command is installed. */
export async function loadTemporal(): Promise<CommandEntry> {
  const { version } = manifest;
  const remedy =
    `To install it beside this command, run in a checkout of Attractor ${version}: npm run tarballs && ` +
    "npm install --global ./tarballs/*.tgz. For the checkout's own command: npm run build:temporal";
  // A name that is put together is left alone by the bundler.
  const name = [PACKAGE, "internal/command"].join("/");
  const { entry }: { entry: CommandEntry } = await import(name).catch((cause: unknown) => {
    if (codeOf(cause) !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new UsageError(`--temporal needs the optional package ${PACKAGE}. ${remedy}`, { cause });
  });
  if (entry.version === version) return entry;
  throw new UsageError(`This is Attractor ${version}, and ${PACKAGE} is ${entry.version}. ${remedy}`);
}
