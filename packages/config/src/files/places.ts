import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { projectOf } from "@attractor/pipeline/internal/values";

/** Environment variables, such as `process.env`. */
export type Variables = Readonly<Record<string, string | undefined>>;

/** Where settings are looked for. None of these need exist. */
export interface Places {
  readonly userHome: string;
  /** The user's folder of settings, usually `~/.config/attractor`. */
  readonly user: string;
  readonly userFile: string;
  /** The nearest folder at or above the workspace that has `.attractor` or `.git`, or else the workspace. */
  readonly project: string;
  readonly projectFile: string;
  readonly defaultHome: string;
}

export function findPlaces(workspace: string, env: Variables): Places {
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
export function absolutePath(path: string, base: string, { userHome }: Places): string {
  return resolve(
    base,
    path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => userHome),
  );
}

/** A project's folders, and whether the user trusts it. */
export interface Project {
  readonly places: Places;
  readonly trusted: boolean;
}

/** Where the user's and the project's own files of a kind live. A later folder takes precedence. */
export function extensionFolders({ places, trusted }: Project, kind: string): { path: string; trusted: boolean }[] {
  return [
    { path: join(places.user, kind), trusted: true },
    { path: join(places.project, ".attractor", kind), trusted },
  ];
}
