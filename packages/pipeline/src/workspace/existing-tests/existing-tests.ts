// The one definition of "the project's existing tests, and what decides how they run", which `protect` calls `@tests`.
import { posix } from "node:path";
import { addedCases, holdsTests, inlineTests, silencesOthers } from "./test-cases.js";
import {
  folderOf,
  foldersAbove,
  isCode,
  isLitter,
  isRunnerSettings,
  isTestCode,
  mayBeTest,
  scopeOf,
  shadowsModule,
  testsAmong,
} from "./test-files.js";
import { filesRunBy, hasTestSettings, isManifest, keepsTestSettings } from "./test-settings.js";

/** A file's text, or nothing if there is no such file. */
export type ReadFile = (path: string) => Promise<string | undefined>;

/** A project before a change. */
export interface Project {
  readonly paths: readonly string[];
  readonly read: ReadFile;
  /** What earlier changes added, as their rulings gave it. It does not count as existing. */
  readonly added: ReadonlySet<string>;
}

/**
 * What a file is to the tests: one of them (or a helper, fixture or snapshot), settings of their runner, a manifest that
 * has such settings among others, or source that may have tests inside it.
 */
export type Role = "test" | "settings" | "manifest" | "inline";

/** Whether a change to one file leaves the existing tests as they were. */
export type Ruling =
  /** With `mayBeOutput`, it is data of a kind that the tests themselves might write. */
  | { readonly allowed: false; readonly mayBeOutput?: boolean }
  /** `added` names a new file by its path, and a new test in an old file as `path#title`. */
  | { readonly allowed: true; readonly added: readonly string[] };

export interface ExistingTests {
  /** Nothing for a file that has no part in the tests. */
  roleOf(path: string): Promise<Role | undefined>;
  /** Rules on a file that was added, changed or deleted. */
  rule(path: string, readChanged: ReadFile): Promise<Ruling>;
}

const REFUSED: Ruling = { allowed: false };
const allow = (...added: string[]): Ruling => ({ allowed: true, added });

export function existingTests({ paths, read, added }: Project): ExistingTests {
  const present = new Set(paths);
  const existing = paths.filter((path) => !added.has(path) && !isLitter(path));
  const isTest = testsAmong(paths);
  const testPaths = existing.filter((path) => isTest(path) || mayBeTest(path) || path.endsWith(".rs"));
  const testedFolders = new Set(testPaths.flatMap(foldersAbove));
  const runByScripts = new Map<string, Promise<string[]>>();

  async function isRunByScript(path: string): Promise<boolean> {
    const manifests = foldersAbove(path).flatMap((folder) => [`${folder}package.json`, `${folder}Makefile`]);
    for (const manifest of manifests.filter((candidate) => present.has(candidate) && !added.has(candidate))) {
      const files = runByScripts.get(manifest) ?? read(manifest).then((text) => filesRunBy(manifest, text ?? ""));
      runByScripts.set(manifest, files);
      if ((await files).includes(path.slice(folderOf(manifest).length))) return true;
    }
    return false;
  }

  async function roleOf(path: string): Promise<Role | undefined> {
    if (isLitter(path)) return undefined;
    if (isRunnerSettings(path) || shadowsModule(path)) return "settings";
    const isOld = present.has(path);
    // A folder of tests may be a package with dependencies of its own. A manifest among fixtures is a fixture.
    if (isManifest(path) && !(isOld && isTest(path) && /fixture|testdata|resources/.test(path))) return "manifest";
    if (isTest(path)) return "test";
    if (mayBeTest(path) && (!isOld || folderOf(path) === "" || holdsTests((await read(path)) ?? ""))) return "test";
    if (await isRunByScript(path)) return "settings";
    return path.endsWith(".rs") ? "inline" : undefined;
  }

  /** A new test must leave the others to run. */
  function ruleOnNewTest(path: string, text: string): Ruling {
    const runsFirst = /^func TestMain\(/m.test(text) || (posix.basename(path) === "__init__.py" && /^\w/m.test(text));
    const hasNeighbours = testPaths.some((other) => folderOf(other) === folderOf(path));
    const silences = testPaths.length > 0 && holdsTests(text) && silencesOthers(text);
    return (runsFirst && hasNeighbours) || silences ? REFUSED : allow(path);
  }

  function ruleOnCases(path: string, before: string, after: string): Ruling {
    const titles = addedCases(before, after, (title) => added.has(`${path}#${title}`));
    return titles ? allow(...titles.map((title) => `${path}#${title}`)) : REFUSED;
  }

  async function rule(path: string, readChanged: ReadFile): Promise<Ruling> {
    const role = await roleOf(path);
    if (role === undefined) return allow();
    const isNew = !present.has(path) || added.has(path);
    const [before = "", after] = await Promise.all([read(path), readChanged(path)]);
    // Whoever writes a project's first tests also says how they run.
    const bearsOnTests = testedFolders.has(scopeOf(path));
    switch (role) {
      case "settings":
        return isNew && !bearsOnTests ? allow(path) : REFUSED;
      case "manifest":
        if (!bearsOnTests && (isNew || !hasTestSettings(path, before))) return allow(path);
        return keepsTestSettings(path, before, after ?? "") ? allow() : REFUSED;
      case "inline":
        return isNew ? allow(path) : ruleOnCases(path, inlineTests(before), inlineTests(after ?? ""));
      case "test": {
        if (isNew) return ruleOnNewTest(path, after ?? "");
        // With the same text as before, it is the file's mode that has changed.
        if (isTestCode(path))
          return after === undefined || after === before ? REFUSED : ruleOnCases(path, before, after);
        return { allowed: false, mayBeOutput: !isCode(path) && !/snap|expect|golden|\.feature$/i.test(path) };
      }
    }
  }

  return { roleOf, rule };
}
