// A model and a user change files and refs at random. `find` and git are the judges of what the workspace holds.
import fc from "fast-check";
import { expect } from "vitest";
import { fuzz } from "../../../../../test/fuzz.js";
import { COMMIT_ALL, history } from "../../../test/snapshots.js";

const LOOK = `find . -name .git -prune -o -exec ls -ld {} + | awk '{ print $1, $9, $10, $11 }' | sort
  find . -name .git -prune -o -type f -exec cksum {} + | sort
  for repository in . d; do
    if [ -d $repository/.git ] && [ ! -L $repository ]; then
      (cd $repository; cat .git/HEAD; git for-each-ref refs/heads refs/tags; git stash list --format=%H | sort)
    fi
  done`;

const path = fc.constantFrom("a", "b", "d", "d/a", "d/e/f", "x.ignored", "d/y.ignored");
const name = fc.constantFrom("one", "two", "one/more");
const command = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.tuple(path, fc.nat(9)).map(([to, text]) => `mkdir -p $(dirname ${to}); echo ${text} > ${to}`),
  },
  fc.tuple(path, path).map(([from, to]) => `mv ${from} ${to}`),
  fc.tuple(fc.constantFrom("rm -rf", "mkdir -p", "chmod 700", "ln -s b"), path).map((words) => words.join(" ")),
  fc.tuple(fc.constantFrom("branch", "branch -D", "tag", "checkout -b"), name).map((words) => `git ${words.join(" ")}`),
  fc.constantFrom(
    "git add -A; git commit -m more",
    "git stash -u",
    "git stash drop",
    "git reset --hard HEAD~; git gc --prune=now",
    "git clean -fdx",
    `mkdir -p d; cd d; ${COMMIT_ALL}`,
  ),
);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ by: fc.constantFrom("model", "model", "user"), command }) },
  fc.record({ undo: fc.integer({ min: 1, max: 3 }), force: fc.boolean() }),
);

fuzz(
  "every version that stood between two calls can be brought back, and a conflict touches nothing",
  fc.array(step, { minLength: 6, maxLength: 10 }),
  async (steps) => {
    const files = { ".gitignore": "*.ignored", a: "a", "d/a": "d", "x.ignored": "x" };
    const { snapshots, before, during, sh } = await history(files, COMMIT_ALL);
    const versions = new Map([[before, sh(LOOK)]]);
    const intervals = [];
    for (const { by, command, undo, force } of steps) {
      if (command) {
        const interval = await during(`(${command}) || true`);
        if (by === "model") intervals.push(interval);
      } else {
        const look = sh(LOOK);
        const { conflicts, interval } = await snapshots.revert(intervals.slice(-undo), { force });
        if (conflicts.length > 0) expect(sh(LOOK)).toBe(look);
        // A later step may take the undo back.
        else intervals.splice(-undo, undo, interval);
      }
      versions.set(await snapshots.take(), sh(LOOK));
    }
    for (const [id, look] of versions) {
      expect(await snapshots.restore(id)).toMatchObject({ conflicts: [], skipped: [] });
      expect(sh(LOOK)).toBe(look);
    }
  },
  8,
);
