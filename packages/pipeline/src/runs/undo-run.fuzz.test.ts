// A model and a user change files and refs at random, among undos, redos and forks. `find` and git judge the workspace.
import { execFileSync } from "node:child_process";
import { Snapshots } from "@attractor/agent";
import fc from "fast-check";
import { expect } from "vitest";
import { fuzz, oneOf } from "../../../../test/fuzz.js";
import { calls, createScratch, done } from "../../test/scratch.js";
import { redoRun, undoRun } from "../index.js";
import { findRun } from "../record/find-run.js";
import { historyOf } from "../record/history.js";

const LOOK = `find . -name .git -prune -o -exec ls -ld {} + | awk '{ print $1, $9, $10, $11 }' | sort
  find . -name .git -prune -o -type f -exec cksum {} + | sort
  for repository in . d; do
    if [ -d $repository/.git ] && [ ! -L $repository ]; then
      (cd $repository; cat .git/HEAD; git for-each-ref refs/heads refs/tags; git stash list --format=%H | sort
        git ls-files --stage)
    fi
  done`;
const GIT = "git -c user.name=t -c user.email=t@localhost";

const path = oneOf("a", "b", "d", "d/a", "d/e/f", "x.ignored", "d/y.ignored");
const command = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(path, fc.nat(9)).map(([to, n]) => `mkdir -p $(dirname ${to}); echo ${n} > ${to}`) },
  fc.tuple(path, path).map(([from, to]) => `mv ${from} ${to}`),
  fc.tuple(oneOf("rm -rf", "chmod 700", "ln -s b"), path).map((words) => words.join(" ")),
  fc.tuple(oneOf("branch", "branch -D", "checkout -b"), oneOf("one", "two")).map((words) => `git ${words.join(" ")}`),
  oneOf(
    `git add -A; ${GIT} commit -m more`,
    `${GIT} stash -u`,
    "git add -A",
    "git reset --hard",
    "git stash drop",
    "git clean -fdx",
    `mkdir -p d; cd d; git init; git add .; ${GIT} commit -m nested`,
  ),
);
/** A stage's calls. Before each, while the model thinks, the user may do something. */
const stage = fc.array(fc.record({ user: fc.option(command, { freq: 2 }), model: command }), {
  minLength: 1,
  maxLength: 2,
});
const stages = fc.record({ one: stage, two: stage });
const step = fc.record({
  user: fc.option(command, { freq: 2 }),
  action: oneOf("undo", "undo", "redo", "fork", "fork"),
  which: fc.nat(2),
  force: fc.boolean(),
  from: oneOf("one", "two"),
  stages,
});

fuzz(
  "every version that stood between two calls can be brought back, and each undo, redo and fork taken back",
  fc.record({ first: stages, steps: fc.array(step, { minLength: 3, maxLength: 4 }) }),
  async ({ first, steps }) => {
    const versions = new Set();
    let moves = [];
    let justCalled = false;
    const files = { ".gitignore": "*.ignored", a: "a", "d/a": "d", "x.ignored": "x" };
    const scratch = await createScratch(files, () => {
      if (justCalled) versions.add(look());
      const move = moves.shift();
      justCalled = move !== undefined;
      if (!move) return done();
      byUser(move.user);
      versions.add(look());
      return calls("shell", { command: move.model });
    });
    const { cwd, store } = scratch;
    const sh = (script) => execFileSync("bash", ["-c", script], { cwd, encoding: "utf8", stdio: "pipe" });
    const look = () => sh(LOOK);
    const byUser = (script) => script && sh(`(${script}) || true`);
    const plan = ({ one, two }, from) => [...(from === "one" ? [...one, undefined] : []), ...two];
    scratch.commit();

    moves = plan(first, "one");
    const runs = [await scratch.run("start -> one -> two -> exit", { snapshots: true })];
    for (const { user, action, which, force, from, stages: again } of steps) {
      byUser(user);
      const run = runs.at(-1 - (which % runs.length));
      const before = look();
      moves = plan(again, from);
      const [forth, back] = action === "undo" ? [undoRun, redoRun] : [redoRun, undoRun];
      const attempt = action === "fork" ? scratch.fork(run, { from, force }) : forth(store, run.runId, { force });
      const result = await attempt.catch((error) => void expect(error).toMatchObject({ code: "conflict" }));
      const after = look();
      if (!result) expect(after).toBe(before);
      else if (action === "fork") {
        runs.push(result);
        if (result.rewound) versions.add(before);
        if (plan(again, from).some((move) => move?.user)) continue;
        await undoRun(store, result.runId);
        expect(look()).toBe(before);
        await redoRun(store, result.runId);
        expect(look()).toBe(after);
      } else if (after !== before) {
        expect([...result.restored, ...result.deleted]).not.toEqual([]);
        versions.add(before).add(after);
        // Several undos in a row are taken back together, so only the first is sure to come back alone.
        if (historyOf(findRun(store, run.runId).read()).rewinds.at(-2)?.action === action) continue;
        await back(store, run.runId);
        expect(look()).toBe(before);
        await forth(store, run.runId);
        expect(look()).toBe(after);
      }
    }

    const snapshots = await Snapshots.open({ home: store.home, owner: runs[0].runId, workspace: cwd });
    const journaled = runs
      .flatMap(({ runId }) => [...findRun(store, runId).read()])
      .flatMap(({ record }) => (record.type === "snapshot" ? record.id : Object.values(record.interval ?? {})));
    for (const id of new Set(journaled)) {
      expect(await snapshots.restore(id)).toMatchObject({ conflicts: [], skipped: [] });
      versions.delete(look());
    }
    expect([...versions]).toEqual([]);
  },
  4,
);
