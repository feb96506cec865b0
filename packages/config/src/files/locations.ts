import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { projectOf } from "@attractor/pipeline/internal/values";

/** Environment variables, such as `process.env`. */
export type Variables = Readonly<Record<string, string | undefined>>;

/** Where settings are looked for. None of these need exist. */
export interface Locations {
  readonly userHome: string;
  /** The user's folder of settings, usually `~/.config/attractor`. */
  readonly user: string;
  readonly userFile: string;
  /** The nearest folder at or above the workspace that has `.attractor` or `.git`, or else the workspace. */
  readonly project: string;
  readonly projectFile: string;
  readonly defaultHome: string;
}

export function findLocations(workspace: string, env: Variables): Locations {
  const userHome = env.HOME || homedir();
  // XDG says to ignore a relative path.
  const xdg = (folder: string | undefined, usual: string): string =>
    join(folder && isAbsolute(folder) ? folder : join(userHome, usual), "attractor");
  const user = xdg(env.XDG_CONFIG_HOME, ".config");
  const project = projectOf(workspace, userHome);
  return {
    userHome,
    user,
    userFile: join(user, "config.toml"),
    project,
    projectFile: join(project, ".attractor", "config.toml"),
    defaultHome: xdg(env.XDG_DATA_HOME, ".local/share"),
  };
}

/** A path from a file or a variable, which has been through no shell. */
export function absolutePath(path: string, base: string, { userHome }: Locations): string {
  return resolve(
    base,
    path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => userHome),
  );
}

/** A project's folders, and whether the user trusts it. */
export interface Project {
  readonly locations: Locations;
  readonly trusted: boolean;
}

/** Where the user's and the project's own files of a kind live. A later folder takes precedence. */
export function extensionFolders({ locations, trusted }: Project, kind: string): { path: string; trusted: boolean }[] {
  return [
    { path: join(locations.user, kind), trusted: true },
    { path: join(locations.project, ".attractor", kind), trusted },
  ];
}
