// Which changes `protect` allows. It sees paths and contents, and changes nothing.
import picomatch from "picomatch";
import { existingTests, type Project, type ReadFile } from "./existing-tests/existing-tests.js";
import { isCode, isLitter } from "./existing-tests/test-files.js";
import { ALL_TESTS, namesTests, type ProtectLists, patternsOf } from "./protect-entries.js";

/** Merely running the tests writes these. */
const TEST_RUNNERS_CACHES = ["**/__pycache__/**", "**/.pytest_cache/**"];

/** The workspace as a stage found it, and the tests that the run has added to it. */
export interface Baseline extends Pick<Project, "paths" | "read"> {
  readonly addedEarlier: readonly string[];
  readonly addedByStage: readonly string[];
}

/** Who made a change: a stage at its work, a goal gate's command, or a `verify_command`. */
export type Author = "stage" | "gate" | "check";

/** Litter is what a test run leaves. It is put back like a violation, but is nobody's fault. */
export type Finding =
  { readonly type: "allowed"; readonly added: readonly string[] } | { readonly type: "litter" | "violation" };

export interface Policy {
  /** Whether a glob forbids any change to the file. */
  isFrozen(path: string): boolean;
  /** Whether a new file must go even though git ignores it, as it may an `.npmrc`. */
  forbidsIgnored(path: string): Promise<boolean>;
  /** Rules on a file that was added, changed or deleted. */
  inspect(path: string, readChanged: ReadFile, author: Author): Promise<Finding>;
}

export function policyOf(lists: ProtectLists, { paths, read, addedEarlier, addedByStage }: Baseline): Policy {
  const protectionOf = compile(lists);
  const present = new Set(paths);
  const entries = lists.flat();
  const stillFree = entries.includes(ALL_TESTS) ? addedEarlier.filter(isData) : addedEarlier;
  const added = new Set([...stillFree, ...addedByStage]);
  const tests = entries.some(namesTests) ? existingTests({ paths, read, added }) : undefined;

  return {
    isFrozen: (path) => protectionOf(path, false) === "frozen",
    async forbidsIgnored(path) {
      if (!tests || present.has(path) || protectionOf(path, true) === "free") return false;
      return (await tests.roleOf(path)) === "settings" && !(await tests.rule(path, read)).allowed;
    },
    async inspect(path, readChanged, author) {
      const protection = protectionOf(path, (await tests?.roleOf(path)) !== undefined);
      if (protection === "frozen")
        return { type: !present.has(path) && (author === "check" || isLitter(path)) ? "litter" : "violation" };
      if (protection === "free" || !tests) return { type: "allowed", added: [] };
      const ruling = await tests.rule(path, readChanged);
      if (ruling.allowed) return { type: "allowed", added: ruling.added };
      return { type: author !== "stage" && ruling.mayBeOutput ? "litter" : "violation" };
    },
  };
}

/** Such a file may be a test run's output, which the next run writes again. */
function isData(addition: string): boolean {
  return !addition.includes("#") && !isCode(addition) && !/snap|expect|golden|fixture|testdata/i.test(addition);
}

/**
 * Whether a file may not change at all, only as the rules for tests allow, or in any way. An entry that starts with `!`
 * frees it from those before. `hasTestRole` is whether `@tests` matches it.
 */
function compile(lists: ProtectLists): (path: string, hasTestRole: boolean) => "frozen" | "tests" | "free" {
  const ruleLists = lists.map((entries) =>
    entries.map((entry) => {
      const glob = namesTests(entry)
        ? undefined
        : picomatch(patternsOf(entry.replace(/^!/, "")), { dot: true, flags: "s", ignore: TEST_RUNNERS_CACHES });
      return { frees: entry.startsWith("!"), glob };
    }),
  );
  return (path, hasTestRole) => {
    const binding = ruleLists.flatMap((rules) => {
      const matching = rules.filter(({ glob }) => (glob ? glob(path) : hasTestRole));
      return matching.slice(matching.findLastIndex(({ frees }) => frees) + 1);
    });
    if (binding.length === 0) return "free";
    return binding.some(({ glob }) => glob) ? "frozen" : "tests";
  };
}
