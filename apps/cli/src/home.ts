import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/** The folder that holds the database and the runs: `$ATTRACTOR_HOME`, else `attractor` in XDG's data folder. */
export function attractorHome(env: NodeJS.ProcessEnv = process.env): string {
  const userHome = env.HOME || homedir();
  // A value from a service file or a `.env` file has been through no shell.
  if (env.ATTRACTOR_HOME) return resolve(env.ATTRACTOR_HOME.replace(/^~(?=\/|$)/, () => userHome));
  // XDG says to ignore a relative path.
  const data = env.XDG_DATA_HOME && isAbsolute(env.XDG_DATA_HOME) ? env.XDG_DATA_HOME : join(userHome, ".local/share");
  return join(data, "attractor");
}
