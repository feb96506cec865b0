import { renameSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { findGitLayout } from "../environment/git-layout.js";
import { statAt, textAt } from "../environment/local-files.js";
import { ancestorsOf, isInside, linkTarget, resolveLinks, shownFrom } from "../environment/paths.js";
import { gitFoldersBelow, protectedPathsOf } from "../permissions/protected-paths.js";
import type { EnvironmentOptions } from "./sandbox.js";

/** What commands may do with a real path and all below it. The rule with the longest path decides. */
export interface FileRule {
  path: string;
  access: "write" | "read" | "hidden";
  /** What is seen there in place of the real thing. */
  standIn?: string;
}

const CREDENTIALS = `.ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .npmrc .pypirc .pgpass .vault-token
  .password-store .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json .cache/huggingface/token
  .config/gh .config/gcloud .config/op .config/git/credentials .config/attractor .local/share/attractor
  .local/share/keyrings .claude .claude.json .codex .gemini .bash_history .zsh_history .mozilla .config/google-chrome
  .config/chromium Library/Keychains Library/Cookies Library/Safari .cargo/credentials
  .config/opencode .local/share/opencode`
  .split(/\s+/)
  .concat(
    ["Google/Chrome", "Chromium", "Firefox", "BraveSoftware", "Microsoft Edge", "Arc"].map(
      (browser) => `Library/Application Support/${browser}`,
    ),
  );

/** The files that a sandbox opens up or hides. The rest of the machine is read-only. */
export class FileRules {
  readonly userHome: string;
  readonly #workspace: string;
  readonly #fixed: FileRule[];

  constructor(workspace: string, options: EnvironmentOptions) {
    const { env = process.env, home, hidden = [], writable = [], readable = [], readOnly } = options;
    const real = (path: string): string => resolveLinks(resolve(workspace, path));
    this.userHome = real(env.HOME ?? homedir());
    this.#workspace = workspace;
    // Settled now, so that no command can point .git at another repository and have that opened up.
    const layout = findGitLayout(workspace);
    const gitFolders = layout ? [layout.commonDirectory, layout.gitDirectory] : [];
    const borrowed = layout ? gitFoldersBelow(layout.commonDirectory).flatMap(borrowedObjectsOf) : [];
    const secrets = [...CREDENTIALS.map((name) => join(this.userHome, name)), ...hidden, home ?? []].flat();
    this.#fixed = [
      ...secrets.map(real).map((path): FileRule => ({ path, access: "hidden" })),
      ...[...readable, ...borrowed, layout?.root ?? workspace].map(
        (path): FileRule => ({ path: real(path), access: "read" }),
      ),
      ...[workspace, ...gitFolders, ...writable.map(real)].map(
        (path): FileRule => ({ path, access: readOnly ? "read" : "write" }),
      ),
    ];
  }

  /** The access to a real path, leaving protected paths to permissions. */
  accessTo(path: string): FileRule["access"] {
    return accessBy(this.#fixed, path);
  }

  /** Whether a path has a rule of its own, at it or above it. */
  covers(path: string): boolean {
    return this.#fixed.some((rule) => isInside(path, rule.path));
  }

  /** The protected paths that a command could otherwise write. They need not exist. */
  protectedPaths(): string[] {
    return protectedPathsOf(this.#workspace, this.userHome).filter((path) => this.accessTo(path) === "write");
  }

  /** The rules for the paths that exist now, outermost first. */
  existing(protectedPaths: string[]): FileRule[] {
    const guards = guardsFor(protectedPaths, (path) => this.accessTo(path));
    return lastForEachPath([...this.#fixed.filter(({ path }) => exists(path)), ...guards]);
  }
}

/** The access that a list of rules gives to a real path. */
export function accessBy(rules: readonly FileRule[], path: string): FileRule["access"] {
  let nearest: FileRule | undefined;
  for (const rule of rules) {
    if (rule.path.length >= (nearest?.path.length ?? 0) && isInside(path, rule.path)) nearest = rule;
  }
  return nearest?.access ?? "read";
}

/** The rules that keep those of some real paths that exist, and could be written, as they are. */
export function guardsFor(paths: readonly string[], accessTo: (path: string) => FileRule["access"]): FileRule[] {
  const isWritable = (path: string): boolean => accessTo(path) === "write";
  const guarded = paths.filter((path) => isWritable(path) && statAt(path));
  // A mount point cannot be renamed, so this keeps a command from swapping the folder that holds a protected file.
  const holders = guarded.flatMap((path) => ancestorsOf(dirname(path))).filter(isWritable);
  return [
    ...holders.map((path): FileRule => ({ path, access: "write" })),
    ...guarded.map((path): FileRule => ({ path, access: "read" })),
  ];
}

/** One rule for each path, outermost first. */
export function lastForEachPath(rules: readonly FileRule[]): FileRule[] {
  return outermostFirst([...new Map(rules.map((rule) => [rule.path, rule])).values()]);
}

/** A command may have written the list, so only what is really a folder of objects is opened up. */
function borrowedObjectsOf(gitFolder: string): string[] {
  const listed = textAt(join(gitFolder, "objects/info/alternates")).match(/^\/.*/gm) ?? [];
  return listed.filter((path) => basename(resolveLinks(path)) === "objects");
}

export function outermostFirst<Item extends { path: string }>(items: Item[]): Item[] {
  return items.toSorted((a, b) => a.path.length - b.path.length);
}

/** What we may not even look at needs no hiding. */
function exists(path: string): boolean {
  try {
    return statAt(path) !== undefined;
  } catch {
    return false;
  }
}

/**
 * A protected file that does not exist cannot be mounted read-only, so one that a command has created is put out of
 * action afterwards. `path` had no links in it before the command. The result is a note for the model, if any.
 */
export function setAsideIfCreated(path: string, workspace: string): string[] {
  if (!statAt(path) && linkTarget(path) === undefined) return [];
  // If a link now leads to the file, the link is the new thing, and the file may be anybody's.
  const created = ancestorsOf(path).findLast((part) => linkTarget(part) !== undefined) ?? path;
  const aside = `${created}.rejected-${Date.now()}`;
  renameSync(created, aside);
  const [name, newName] = [created, aside].map((each) => shownFrom(workspace, each));
  return [`Creating ${name} needs the user's approval, so it was renamed to ${newName}.`];
}
