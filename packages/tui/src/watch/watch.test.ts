import { describe, expect, it, vi } from "vitest";
import { calls, forEach, tool, until } from "../../../pipeline/test/scratch.js";
import { emulatedTerminal } from "../../test/emulated-session.js";
import { createWatched, KEYS } from "../../test/watched-runs.js";
import { watchRuns } from "./index.js";

const GATE = `review [shape=hexagon, label="Ship it?"]; ${tool("drop", "true")}
  start -> review; review -> exit [label="[A] Approve"]; review -> drop [label="[A] Abort"]; drop -> exit`;

function expectRestored({ emulator, input, writes }) {
  expect(emulator.buffer.active.type).toBe("normal");
  expect(emulator.modes).toMatchObject({ wraparoundMode: true, bracketedPasteMode: false });
  expect(input.isRaw).toBe(false);
  expect(writes.at(-1) + writes.at(-2)).toContain("\x1b[?25h");
}

describe("the list", () => {
  it("shows runs as they come, marks those that wait, and keeps the selection on its run", async () => {
    const scratch = await createWatched();
    const screen = scratch.watch();
    await screen.sees("There are no runs yet");
    await scratch.run(`goal="First"; start -> exit`, { simulate: true });
    await screen.sees(/❯ ✓ success .*just now +\$0\.00 +\(simulated\) .*First/);
    await scratch.attend(`goal="Second"; ${GATE}`);
    await screen.sees(/1 waits for an answer[\s\S]*\n {2}\? waiting .*Second\n❯ ✓ success .*First/);
    screen.press("w");
    await screen.sees(/Waiting runs[\s\S]*❯ \? waiting .*Second\n\n/);
    screen.press("a");
    await screen.sees(/Ship it\?\n {2}\[A\] Approve/);
  });

  it("scrolls through 10,000 runs and reads only those in view", async () => {
    let read = 0;
    const list = async ({ limit, offset = 0, waiting }) => {
      const length = waiting ? 0 : Math.max(0, Math.min(limit, 10_000 - offset));
      read += length;
      const row = { goal: "", status: "success", startedAt: 0, costUsd: 1.5, unpricedTokens: 0, openQuestions: 0 };
      return Array.from({ length }, (_, n) => ({
        ...row,
        runId: `r${offset + n}`,
        name: `Number ${offset + n + 1}`,
      }));
    };
    const screen = emulatedTerminal({ rows: 14 });
    const ended = watchRuns({ runs: { list }, terminal: screen });
    await screen.sees("1–10, more below");
    screen.press(KEYS.pageDown + KEYS.down + KEYS.down);
    await screen.sees(/❯.*Number 12\n─+ 3–12, more below/);
    screen.press(KEYS.end + KEYS.down);
    await screen.sees(/❯.*Number 10000\n─+ 9991–10000 of 10000/);
    screen.press(`${KEYS.home}jjj`);
    await screen.sees(/❯.*Number 4\n/);
    screen.press("\x03");
    await ended;
    expect(read).toBeLessThan(2000);
  });
});

describe("a run", () => {
  it("shows branches, a child run and what the live stage does, and is cancelled only after a yes", async () => {
    const child = `digraph { start [shape=Mdiamond]; exit [shape=Msquare]; ${tool("inner", "sleep 60")} start -> inner -> exit }`;
    const reply = { text: "Let me build it.", ...calls("shell", { command: "sleep 61", timeout_ms: 60_000 }) };
    const scratch = await createWatched({ "child.dot": child }, () => reply);
    const run = await scratch.attend(`fan [shape=component]; join [shape=tripleoctagon]; code [prompt="Write it"]
      sub [shape=house, "stack.child_dotfile"="${scratch.cwd}/child.dot"]
      start -> fan; fan -> code -> join; fan -> sub -> join; join -> exit`);
    const screen = scratch.watch("last", { rows: 30 });
    await screen.sees(/code .*\n(.*\n)? +Let me build it\.\n +• .*sleep 61/);
    await screen.sees(/sub .*\n│ ✓ start.*\n│ . inner.*\n│ +\$ sleep 60/);
    await screen.sees(/Spent +\$0\.\d+ on .*claude-haiku/);

    for (const answer of ["n", "\x1b[200~y\x1b[201~"]) {
      screen.press("c");
      await screen.sees(/It can be resumed afterwards\.\ny yes {2}n no/);
      screen.press(answer);
      await screen.sees("c cancel");
    }
    for (const key of "\x1b[A policy".match(/\W\[A|./g)) screen.press(key);
    await screen.sees("Press an arrow key first.");
    expect(scratch.store.inbox(run.id)).toEqual([]);
    screen.press("\x1b[B");
    screen.press("c");
    screen.press("y");
    expect(await run.result).toMatchObject({ status: "cancelled" });
    await screen.sees(`Go on: attractor resume ${run.id}`);
  });

  it("says why it failed or paused, in a window of any size", async () => {
    const scratch = await createWatched();
    const failed = await scratch.run(`${tool("test", "echo 3 tests failed; exit 1")} start -> test -> exit`);
    await scratch.run(`a [prompt=x]; b [prompt=y]; start -> a -> b -> exit`, { maxCostUsd: 0.0000001 });
    const screen = scratch.watch(failed.runId);
    await screen.sees(/✗ fail[\s\S]*Failed {2}[\s\S]*\| 3 tests failed[\s\S]*attractor fork/);
    screen.press(KEYS.esc);
    await screen.sees("STATUS");
    screen.press("\r");
    await screen.sees(/Paused {2}[\s\S]*attractor resume \S+ --max-cost 1/);
    await screen.resize(1, 1);
    await screen.resize(28, 10);
    await screen.sees(/^.*‖ paused[\s\S]*--max-cost 1\n[\s\S]*q quit$/);
  });

  it("gives way to the list when it is deleted", async () => {
    const scratch = await createWatched();
    const { runId } = await scratch.run("start -> exit");
    const screen = scratch.watch(runId);
    await screen.sees("✓ success");
    await scratch.runs.delete(runId);
    await screen.sees(/There are no runs yet[\s\S]*That run has been deleted/);
  });
});

describe("a question", () => {
  it("takes the choice that was picked, though another has its key, and nothing that was pasted or typed astray", async () => {
    const scratch = await createWatched();
    const run = await scratch.attend(GATE);
    const screen = scratch.watch(run.id);
    await screen.sees("review asks: Ship it?");
    for (const key of ["a", "\r", "a\r", "\x1b[A", ..."abra\r"]) screen.press(key);
    await screen.sees("Press an arrow key first.");
    for (const key of ["\x1b[A", "a", "a"]) screen.press(key);
    await screen.sees("❯ [A] Abort");
    screen.press("\r");
    expect((await run.result).path).toEqual(["start", "review", "drop", "exit"]);
    await screen.sees(/✓ success[\s\S]*Answered review\./);
  });

  it("takes free text, and says that a run with no process needs a resume", async () => {
    const scratch = await createWatched();
    const paused = await scratch.run(
      `ask [shape=hexagon, mode=freeform]; next [prompt="Go"]; start -> ask -> next -> exit`,
    );
    const screen = scratch.watch(paused.runId);
    await screen.sees("a answer");
    screen.press("a");
    screen.press("\r");
    await screen.sees("The answer is empty.");
    for (const key of ["q", "u", "i", "c", "k", "\n", "\x1b[200~and 安全\x1b[201~", "\r"]) screen.press(key);
    await screen.sees(new RegExp(`needs a resume\\.\nGo on: attractor resume ${paused.runId}\n`));
    screen.press("q");
    await screen.ended;
    await screen.sees(`$ attractor watch\nYour answer is kept. To go on: attractor resume ${paused.runId}`);
    expect(await scratch.resume(paused)).toMatchObject({ status: "success" });
    expect(scratch.prompt(0)).toContain("quick\nand 安全");
  });

  it("shows every character of what is to be approved, and the choices below it", async () => {
    const scratch = await createWatched();
    const { runId } = await scratch.run(GATE);
    const lines = Array.from({ length: 40 }, (_, n) => `step${n}:${"x".repeat(50)}\x1b[8m;end${n}`);
    const report = await scratch.runs.read(runId);
    const questions = [{ ...report.questions[0], details: lines.join("\n"), wholeDetails: true }];
    vi.spyOn(scratch.runs, "read").mockResolvedValue({ ...report, questions });
    const screen = scratch.watch(runId, { columns: 40, rows: 20 });
    await screen.sees("a answer");
    screen.press("a");
    let seen = "";
    for (let top = 1; !seen.includes("Abort"); top = Math.min(top + 16, 68)) {
      await screen.sees(`─ ${top}–`);
      seen += screen.text().replaceAll("\n┊ ", "");
      screen.press(KEYS.pageDown);
    }
    for (const line of lines) expect(seen).toContain(line.replace("\x1b", "␛"));
  });

  it("stays on the screen when it is answered elsewhere, so that typing goes to no other", async () => {
    const scratch = await createWatched();
    const run = await scratch.attend(GATE);
    await until(() => scratch.runs.report(run.id).questions.length > 0);
    const screen = scratch.watch(run.id);
    await screen.sees("a answer");
    screen.press("a");
    await scratch.runs.answer(run.id, { value: "exit" });
    await screen.sees(/Ship it\?[\s\S]*answered elsewhere/);
  });
});

describe("the terminal", () => {
  it("gets no escape sequence from a DOT file, a command or a model", async () => {
    const evil = "\x1b]0;owned\x07\x1b[41m\x9b2J";
    const scratch = await createWatched({ evil }, () => `reply${evil}`);
    await scratch.run(`goal="goal${evil}"; ${tool("bad", "cat evil; exit 1")} start -> bad -> exit`);
    await scratch.run(`goal="goal${evil}"; say [prompt=x, auto_status=true]; ask [shape=hexagon, label="ask${evil}"]
      start -> say -> ask; ask -> exit [label="label${evil}"]`);
    const screen = scratch.watch();
    const steps = [
      ["", "goal"],
      ["\r", "asks"],
      ["a", "label"],
      [KEYS.esc, "asks"],
      [KEYS.esc, "STATUS"],
      ["j", "❯ ✗"],
      ["\r", "Failed"],
    ];
    for (const [key, wanted] of steps) {
      screen.press(key);
      await screen.sees(wanted);
    }
    for (const part of ["\x1b]", "\x07", "\x1b[41m", "\x9b"]) expect(screen.writes.join("")).not.toContain(part);
  });

  it.each(["q", "Ctrl-C", "a signal", "an error"])("is as it was found after %s", async (cause) => {
    const scratch = await createWatched();
    const screen = scratch.watch();
    await screen.sees("q quit");
    if (cause === "a signal") scratch.stop.abort();
    else if (cause !== "an error") screen.press(cause === "q" ? "q" : "\x03");
    else vi.spyOn(scratch.runs, "list").mockThrow(new Error("The disk is gone."));
    expect(await screen.ended.catch(({ message }) => message)).toBe(
      cause === "an error" ? "The disk is gone." : undefined,
    );
    await screen.drained();
    expect(screen.text()).toBe("$ attractor watch");
    expectRestored(screen);
  });

  it("is not touched for an unknown id", async () => {
    const screen = (await createWatched()).watch("nonesuch");
    await expect(screen.ended).rejects.toThrow("nonesuch");
    expect(screen.writes).toHaveLength(1);
  });
});

describe("items", () => {
  it("have a bar and a table, which is filtered, searched and opened", async () => {
    const scratch = await createWatched();
    const work = tool("work", 'case "$item" in *3) exit 7;; esac');
    const { runId } = await scratch.run(forEach("seq -f file-%g 30", work, "pilot=25"));
    const screen = scratch.watch(runId, { rows: 40 });
    await screen.sees(/and 22 more items\n {2}each █+▓+░+ 22 of 30 done, 3 failed/);
    screen.press("i");
    await screen.sees(/Showing all\n.*\n❯ ✓ +#1 file-1 [\s\S]*· #30 file-30/);
    screen.press("f");
    await screen.sees(/Showing failed\n.*\n❯ ✗ +#3 file-3 .*\n {2}✗ #13 .*\n {2}✗ #23 .*\n\n/);
    screen.press("/");
    await screen.sees("esc clear");
    screen.press("e-23");
    await screen.sees(/Search e-23\n.*\n❯ ✗ #23 file-23 .*\n\n/);
    screen.press("\r");
    await screen.sees("enter open");
    screen.press("\r");
    await screen.sees(/^file-23 {2}✗ fail.*\n.*\n✗ work .*status 7/);
  });
});
