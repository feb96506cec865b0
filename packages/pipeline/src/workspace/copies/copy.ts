import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { ExecOptions, ExecResult } from "@attractor/agent";
import { failureExcerpt, orNothing } from "@attractor/agent/internal";
import { type Variables, type Workspace, WorkspaceError } from "../workspace.js";
import { borrowRepository } from "./borrow-repository.js";
import { Checkout, COPIED_IN, GITLINK, type IndexEntry, LINK } from "./checkout.js";
import { TreeCopier, type TreeOptions } from "./copy-tree.js";
import { bytesOf, entryAt, linkTextAt } from "./entries.js";
import { relocateLink, relocateVariables } from "./relocate.js";

/** Runs the command that prepares a new copy. */
export type Setup = (place: Pick<Workspace, "path" | "env">, options: ExecOptions) => Promise<ExecResult>;

export interface CopyOptions extends TreeOptions {
  /** The variables of commands in the original. */
  readonly env: Variables;
  /** The way from the top to the workspace, and a command to run there once the copy is made. */
  readonly workspace: string;
  readonly setup?: Setup;
  readonly signal?: AbortSignal;
}

const SETUP_TIMEOUT_MS = 60 * 60 * 1000;
const SETUP_OUTPUT_LENGTH = 2000;

/** Makes a copy whose tracked files are those of a commit, on a new branch. Its ignored files are the original's. */
export async function copyAtCommit(options: CopyOptions, commit: string, branch: string): Promise<void> {
  const copier = new TreeCopier(options);
  const checkouts: Checkout[] = [];
  const checkOut = async (path: string, id: string, head: string): Promise<void> => {
    const original = Checkout.at(join(options.from, path), options.env);
    // A submodule that the user has not checked out stays empty, as does one outside a sparse checkout.
    if (!original || !existsSync(join(options.to, path))) return;
    await borrowRepository(path, options, options.env, head);
    const checkout = Checkout.at(join(options.to, path), options.env);
    if (!checkout) return;
    checkouts.push(checkout);
    await resetThroughFilters(checkout, id, options.signal);
    const entries = await checkout.entries();
    await relocateLinks(checkout, original.layout.root, entries, options);
    for (const entry of entries) if (entry.mode === GITLINK) await checkOut(join(path, entry.path), entry.id, entry.id);

    const ignored = await original.paths(
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--directory",
    );
    const patterns = ignored.map((name) => `/${name.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}\n`);
    writeFileSync(join(checkout.layout.gitDirectory, COPIED_IN), bytesOf(patterns.join("")));
    for (const name of ignored.map((each) => join(path, each.replace(/\/$/, "")))) {
      if (entryAt(join(options.to, name))) continue;
      mkdirSync(bytesOf(dirname(join(options.to, name))), { recursive: true });
      await copier.copy(name, options.signal);
    }
  };

  mkdirSync(options.to, { recursive: true, mode: 0o700 });
  await checkOut(".", commit, `ref: refs/heads/${branch}`);
  await borrowRepositories(copier, options);
  await setUp(options);
  for (const { layout } of checkouts) await markTime(join(layout.gitDirectory, COPIED_IN));
}

/** An outer repository comes first, as it holds its submodules'. */
export async function borrowRepositories({ checkouts }: TreeCopier, options: CopyOptions): Promise<void> {
  for (const path of [...checkouts].sort((a, b) => pathsTo(a).length - pathsTo(b).length))
    if (entryAt(join(options.to, path))?.isDirectory()) await borrowRepository(path, options, options.env);
}

/** Git passes over a filter that fails, unless it is required, and the files would then not be what the user has. */
async function resetThroughFilters(checkout: Checkout, commit: string, signal?: AbortSignal): Promise<void> {
  const { git } = checkout;
  const keys = (await orNothing(git.text(["config", "--name-only", "--get-regexp", "^filter\\."]))) ?? "";
  const filtersFor = (way: string): string[] =>
    keys.match(new RegExp(`(?<=^filter\\.).+(?=\\.(${way}|process)$)`, "gm")) ?? [];
  const requiring = (filters: string[]): string[] => filters.flatMap((name) => ["-c", `filter.${name}.required=true`]);
  const reset = ["reset", "--quiet", "--hard", "--no-recurse-submodules", commit];
  await git.text([...requiring(filtersFor("smudge")), ...reset], { signal });
  for (const name of new Set(filtersFor("clean"))) {
    const files = (await orNothing(checkout.paths("ls-files", "-z", `:(attr:filter=${name})`))) ?? [];
    const file = files.find((path) => entryAt(join(checkout.layout.root, path))?.isFile());
    if (file) await git.text([...requiring([name]), "hash-object", "--", file], { signal });
  }
}

/** Git is told not to look at a tracked link that had to change, so that the change is never committed. */
async function relocateLinks(
  checkout: Checkout,
  original: string,
  entries: readonly IndexEntry[],
  options: CopyOptions,
): Promise<void> {
  const changed: string[] = [];
  for (const { path } of entries.filter(({ mode }) => mode === LINK)) {
    const link = join(checkout.layout.root, path);
    if (!entryAt(link)?.isSymbolicLink()) continue;
    const text = relocateLink(join(original, path), linkTextAt(link), options);
    if (text === linkTextAt(link)) continue;
    rmSync(bytesOf(link));
    symlinkSync(bytesOf(text), bytesOf(link));
    changed.push(path);
  }
  await checkout.updateIndex(["--assume-unchanged"], changed);
}

export async function setUp(options: CopyOptions): Promise<void> {
  const { setup, signal } = options;
  const workingDirectory = join(options.to, options.workspace);
  mkdirSync(workingDirectory, { recursive: true });
  if (!setup) return;
  const env = relocateVariables(options.env, options);
  const result = await setup({ path: workingDirectory, env }, { timeoutMs: SETUP_TIMEOUT_MS, signal });
  signal?.throwIfAborted();
  if (result.exitCode === 0) return;
  const how = result.timedOut ? "took more than an hour" : `exited with status ${result.exitCode}`;
  const output = failureExcerpt(`${result.stdout}\n${result.stderr}`.trim(), SETUP_OUTPUT_LENGTH);
  throw new WorkspaceError(`The setup command ${how}.\n${output}`.trim());
}

/** Sets a file's time to now by the disk's clock, and waits for that to tick, so that any later change is newer. */
export async function markTime(file: string): Promise<void> {
  const touch = (path: string): bigint => {
    writeFileSync(path, existsSync(path) ? readFileSync(path) : "");
    return statSync(path, { bigint: true }).mtimeNs;
  };
  const marked = touch(file);
  while (touch(`${file}.tick`) === marked) await setTimeout(1);
  rmSync(`${file}.tick`);
}

/** A path, and all the folders above it. */
export function pathsTo(path: string): string[] {
  return path === "." ? [path] : [path, ...pathsTo(dirname(path))];
}
