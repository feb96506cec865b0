// A copy's repository has refs, a stash, an index and settings of its own, and only reads the original's objects.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { findGitLayout, Git, type GitLayout, isInside, orNothing, toRaw } from "@attractor/agent/internal";
import { ORIGINAL_FILE, originalOf } from "../project.js";
import type { Variables } from "../workspace.js";
import { namesIn } from "./entries.js";
import { type Relocation, relocateText } from "./relocate.js";

const REFS = ["heads", "tags", "remotes", "notes", "replace"].map((kind) => `refs/${kind}`);
/** These say how the original's own git folder is laid out, or name files whose settings are listed anyway. */
const UNSHARED_SETTING =
  /^(core\.(worktree|bare)|extensions\.(worktreeconfig|refstorage|relativeworktrees)|include(if)?\..*)$/;

/** The repository whose top this folder is. */
export function repositoryAt(folder: string): GitLayout | undefined {
  const layout = findGitLayout(folder);
  return layout?.root === folder ? layout : undefined;
}

/**
 * Gives a folder of a copy a repository like the one that the original has there, in place of any that it had. With
 * `head`, the text for `HEAD`, it has no index yet. Otherwise it has the original's head and index.
 */
export async function borrowRepository(path: string, copy: Relocation, env: Variables, head?: string): Promise<void> {
  const original = repositoryAt(join(copy.from, path));
  if (!original) return;
  const git = new Git(original.root, env);
  const [refs, settings] = await Promise.all([refsOf(git, original), settingsOf(git, original, copy)]);
  const top = join(copy.to, path);
  const folder = gitFolderFor(original, top, copy);
  const write = (name: string, text: string): void => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, "latin1");
  };
  const take = (from: string, name: string): void => {
    const options = { recursive: true, preserveTimestamps: true };
    if (existsSync(join(from, name))) cpSync(join(from, name), join(folder, name), options);
  };

  for (const old of [folder, join(top, ".git")]) rmSync(old, { recursive: true, force: true });
  mkdirSync(join(folder, "refs"), { recursive: true });
  const isApart = folder !== join(top, ".git");
  if (isApart) writeFileSync(join(top, ".git"), `gitdir: ${relative(top, folder)}\n`);
  write("config", settings + (isApart ? settingText("core.worktree", toRaw(relative(folder, top))) : ""));
  write("objects/info/alternates", toRaw(objectFoldersOf(original).join("\n")));
  write(ORIGINAL_FILE, toRaw(originalOf(original.root)));
  for (const [name, text] of Object.entries({ ...refs, ...(head && { HEAD: head }) })) write(name, `${text}\n`);
  for (const name of ["hooks", "shallow", "info/exclude", "info/attributes"]) take(original.commonDirectory, name);
  const indexes = head ? [] : namesIn(original.gitDirectory).filter((name) => /^(index$|sharedindex\.)/.test(name));
  for (const name of ["info/sparse-checkout", ...indexes]) take(original.gitDirectory, name);
}

/** A submodule's is inside its superproject's, where the sandbox guards its settings. */
function gitFolderFor({ gitDirectory }: GitLayout, top: string, { from, to }: Relocation): string {
  const outer = repositoryAt(from)?.gitDirectory;
  const isSubmodule = outer !== undefined && isInside(gitDirectory, join(outer, "modules"));
  return isSubmodule ? join(to, ".git", relative(outer, gitDirectory)) : join(top, ".git");
}

/** Those that the original borrows are named too, since the sandbox and the snapshots follow only one step. */
function objectFoldersOf({ commonDirectory }: GitLayout): string[] {
  const own = join(commonDirectory, "objects");
  const list = join(own, "info/alternates");
  const borrowed = existsSync(list) ? (readFileSync(list, "utf8").match(/^[^#\n].*/gm) ?? []) : [];
  return [own, ...borrowed.map((path) => resolve(own, path)), ""];
}

/** The files that hold the refs, by their paths in a git folder. */
async function refsOf(git: Git, { gitDirectory }: GitLayout): Promise<Record<string, string>> {
  const listing = await git.bytes(["for-each-ref", "--format=%(HEAD)%(objectname) %(refname) %(symref)", ...REFS]);
  const files: Record<string, string> = {};
  const packed: string[] = [];
  for (const [, mark, id, name = "", target] of listing.toString("latin1").matchAll(/^(.)(\w+) ([^ ]+) (.*)$/gm)) {
    if (target) files[name] = `ref: ${target}`;
    else packed.push(`${id} ${name}`);
    if (mark === "*") files.HEAD = `ref: ${name}`;
  }
  if (packed.length > 0) files["packed-refs"] = packed.join("\n");
  files.HEAD ??=
    (await orNothing(git.text(["rev-parse", "--verify", "HEAD"]))) ??
    readFileSync(join(gitDirectory, "HEAD"), "latin1").trim();
  return files;
}

/** The repository's own settings, and the user's name, which a global file may give for that folder alone. */
async function settingsOf(git: Git, { root }: GitLayout, copy: Relocation): Promise<string> {
  const listing = (await git.bytes(["config", "--list", "--show-scope", "-z"])).toString("latin1");
  let text = settingText("core.bare", "false");
  for (const [, scope, key = "", given = "true"] of listing.matchAll(/(\w+)\0([^\0\n]+)(?:\n([^\0]*))?\0/g)) {
    const isOwn = scope === "local" || scope === "worktree" || key.startsWith("user.");
    if (!isOwn || UNSHARED_SETTING.test(key)) continue;
    let value = given;
    if (/^remote\..*\.(push)?url$/.test(key) && value.startsWith("../")) value = resolve(toRaw(root), value);
    if (key === "core.hookspath") value = relocateText(value, { from: toRaw(copy.from), to: toRaw(copy.to) });
    text += settingText(key, value);
  }
  return text;
}

function settingText(key: string, value: string): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const [section, ...rest] = key.split(".");
  const name = rest.pop();
  return `[${section}${rest.length > 0 ? ` ${quote(rest.join("."))}` : ""}]\n\t${name} = ${quote(value)}\n`;
}
