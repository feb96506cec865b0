// Which changes `protect` allows. It sees paths and contents, and changes nothing.
import { posix } from "node:path";
import type { LocatedChange } from "@attractor/agent";
import picomatch from "picomatch";
import { existingTests, type Project, type ReadFile } from "./existing-tests/existing-tests.js";
import { foldersAbove, isCode, isInstalledRunner, isLitter } from "./existing-tests/test-files.js";
import { ALL_TESTS, namesTests, type ProtectLists, patternsOf } from "./protect-entries.js";

/** Merely running the tests writes these. */
const TEST_RUNNERS_CACHES = ["**/__pycache__/**", "**/.pytest_cache/**"];
const MATCHING = { dot: true, flags: "s" };

/** The workspace as a stage found it, and the tests that the run has added to it. */
export interface Baseline extends Pick<Project, "paths" | "read"> {
  /** Its symbolic links, and where those lead that stay in the workspace. */
  readonly links: readonly string[];
  readonly targets: ReadonlyMap<string, string>;
  readonly addedEarlier: readonly string[];
  readonly addedByStage: readonly string[];
}

/** Who made a change: a stage at its work, a goal gate's command, or a `verify_command`. */
export type Author = "stage" | "gate" | "check";

/** Litter is what a test run leaves. It is put back like a violation, but is nobody's fault. */
export type Finding =
  { readonly type: "allowed"; readonly added: readonly string[] } | { readonly type: "litter" | "violation" };

type Change = LocatedChange & { readonly isInstall: boolean };

export interface Policy {
  /** Whether a glob forbids any change to the file. */
  isFrozen(path: string): boolean;
  /** Whether a new file must go even though no snapshot shows it, as none of a worker's shows an ignored `.npmrc`. */
  forbidsUnseen(path: string): Promise<boolean>;
  /** Rules on a file that was added, changed or deleted. */
  inspect(change: Change, readChanged: ReadFile, author: Author): Promise<Finding>;
}

/** One entry. `@tests` and `@all-tests` have no glob. */
interface Rule {
  readonly frees: boolean;
  readonly glob?: { matches(path: string): boolean; names(name: string): boolean };
}

const ALLOWED: Finding = { type: "allowed", added: [] };

export function policyOf(lists: ProtectLists, baseline: Baseline): Policy {
  const { addedEarlier, addedByStage } = baseline;
  const rules = lists.map((entries) => entries.map(ruleOf));
  const { aliasesOf, through } = linksIn(baseline.targets);
  const links = new Set(baseline.links);
  const paths = baseline.paths.flatMap((path) => [path, ...aliasesOf(path).map(({ alias }) => alias)]);
  const present = new Set(paths);
  const entries = lists.flat();
  const stillFree = entries.includes(ALL_TESTS) ? addedEarlier.filter(isData) : addedEarlier;
  const added = new Set([...stillFree, ...addedByStage]);
  const testsWith = (more: readonly string[]) =>
    existingTests({ paths: [...paths, ...more], read: through(baseline.read), added });
  const tests = entries.some(namesTests) ? testsWith([]) : undefined;

  /** The entries that hold a file, which are those after the last that frees it. `@tests` matches if `hasTestRole`. */
  const binding = (path: string, hasTestRole: boolean): Rule[] =>
    rules.flatMap((list) => {
      const matching = list.filter(({ glob }) => (glob ? glob.matches(path) : hasTestRole));
      return matching.slice(matching.findLastIndex(({ frees }) => frees) + 1);
    });
  const isFrozen = (path: string): boolean => binding(path, false).length > 0;
  const isFreed = (path: string): boolean => rules.flat().some(({ frees, glob }) => frees && glob?.matches(path));
  /** A link among the tests often leads to the code under test, which is no test for that. */
  const isTestFolder = async (link: string): Promise<boolean> =>
    (await tests?.roleOf(link)) === undefined && (await tests?.roleOf(`${link}/file`)) === "test";

  /** Builds and installs rewrite these, so only a glob that names their folder holds them, and `@tests` its runner. */
  function inspectGenerated({ path, kind, folder, isInstall }: Change): Finding {
    const isNamed = binding(path, false).some(({ glob }) => glob?.names(posix.basename(folder ?? "")));
    const isRunner = kind !== "deleted" && !isInstall && isInstalledRunner(path);
    return isNamed || (isRunner && binding(path, true).some(({ glob }) => !glob)) ? { type: "violation" } : ALLOWED;
  }

  async function inspectFile({ path, kind, category }: Change, read: ReadFile, author: Author): Promise<Finding> {
    const isIgnored = category === "ignored";
    const isLinkedTests = links.has(path) && (await isTestFolder(path));
    const held = binding(path, isLinkedTests || (await tests?.roleOf(path)) !== undefined);
    if (held.some(({ glob }) => glob)) {
      const isOutput = isIgnored && !held.some(({ glob }) => glob?.names(posix.basename(path)));
      const isLeftOver = kind === "added" && (author === "check" || isOutput || isLitter(path));
      return { type: isLeftOver ? "litter" : "violation" };
    }
    if (held.length === 0 || !tests) return ALLOWED;
    if (isLinkedTests) return { type: "violation" };
    // The list of paths has no ignored file.
    const ruling = await (kind !== "added" && !present.has(path) ? testsWith([path]) : tests).rule(path, read);
    if (ruling.allowed) return { type: "allowed", added: ruling.added };
    return { type: (author !== "stage" || isIgnored) && ruling.mayBeOutput ? "litter" : "violation" };
  }

  return {
    isFrozen,
    async forbidsUnseen(path) {
      if (!tests || present.has(path) || binding(path, true).length === 0) return false;
      return (await tests.roleOf(path)) === "settings" && !(await tests.rule(path, baseline.read)).allowed;
    },
    async inspect(change, readChanged, author) {
      if (change.category === "generated") return inspectGenerated(change);
      const read = through(readChanged);
      const findings = [await inspectFile(change, read, author)];
      for (const { link, alias } of isFreed(change.path) ? [] : aliasesOf(change.path)) {
        if (isFrozen(alias) || (await isTestFolder(link)))
          findings.push(await inspectFile({ ...change, path: alias }, read, author));
      }
      const additions = findings.flatMap((finding) => (finding.type === "allowed" ? finding.added : []));
      const worst = findings.find(({ type }) => type === "violation") ?? findings.find(({ type }) => type === "litter");
      return worst ?? { type: "allowed", added: additions };
    },
  };
}

/** Such a file may be a test run's output, which the next run writes again. */
function isData(addition: string): boolean {
  return !addition.includes("#") && !isCode(addition) && !/snap|expect|golden|fixture|testdata/i.test(addition);
}

function ruleOf(entry: string): Rule {
  const frees = entry.startsWith("!");
  if (namesTests(entry)) return { frees };
  const text = entry.replace(/^!/, "");
  const matches = picomatch(patternsOf(text), { ...MATCHING, ignore: TEST_RUNNERS_CACHES });
  const parts = text.split("/").filter((part) => !/^\**$/.test(part));
  const names = (name: string): boolean => parts.some((part) => picomatch.isMatch(name, part, MATCHING));
  return { frees, glob: { matches: (path) => matches(path), names } };
}

/** The other paths by which links lead to a file, and a way to read a file by one of those. */
function linksIn(targets: Baseline["targets"]): {
  aliasesOf(path: string): { link: string; alias: string }[];
  through(read: ReadFile): ReadFile;
} {
  const byTarget = new Map<string, string[]>();
  for (const [link, target] of targets) byTarget.set(target, [...(byTarget.get(target) ?? []), link]);
  const foldersOf = (path: string): string[] => foldersAbove(path).map((folder) => folder.slice(0, -1));
  return {
    aliasesOf: (path) =>
      (targets.size === 0 ? [] : [...foldersOf(path), path]).flatMap((target) =>
        (byTarget.get(target) ?? []).map((link) => ({ link, alias: link + path.slice(target.length) })),
      ),
    through: (read) => (path) => {
      const link = foldersOf(path).find((folder) => targets.has(folder));
      return read(link === undefined ? path : targets.get(link) + path.slice(link.length));
    },
  };
}
