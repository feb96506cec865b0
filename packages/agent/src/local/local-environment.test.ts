import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "tsup";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { eventually, isRunning } from "../../../../test/machine.js";
import { folderWith, workspace } from "../../test/workspace.js";
import { withWorkingDirectory } from "../environment/with-working-directory.js";
import { LocalExecutionEnvironment } from "./local-environment.js";

describe("commands", () => {
  it("reports both streams, the exit code and the directory", async () => {
    const { exec, at } = workspace({ "sub/f": "" });
    const result = await exec("pwd; echo $X >&2; exit 3", { workingDirectory: "sub", env: { X: "a b" } });
    expect(result).toMatchObject({ stdout: `${at("sub")}\n`, stderr: "a b\n", exitCode: 3, timedOut: false });
    expect(result.notes).toBeUndefined();
    expect((await exec("kill -9 $$")).exitCode).toBe(137);
  });

  it("passes input on, even to a command that does not read it", async () => {
    const { exec } = workspace();
    expect((await exec("cat", { stdin: "a\nb" })).stdout).toBe("a\nb");
    expect((await exec("true", { stdin: "x".repeat(2_000_000) })).exitCode).toBe(0);
  });

  it("lets a script write to /dev/stdout and /dev/stderr", async () => {
    const result = await workspace().exec("echo a >/dev/stdout; echo b >/dev/stderr");
    expect(result).toMatchObject({ stdout: "a\n", stderr: "b\n", exitCode: 0 });
  });

  it("runs a command that is too long to be an argument", async () => {
    const { stdout } = await workspace().exec(`wc -c <<'END'\n${"x".repeat(299_999)}\nEND`);
    expect(Number(stdout)).toBe(300_000);
  });

  it("names a working directory that does not exist", async () => {
    await expect(workspace().exec("true", { workingDirectory: "gone" })).rejects.toThrow(/gone does not exist/);
  });

  it.each(["cat", "read x </dev/tty", "git init -q; touch f; git add f; git -c user.name=a -c user.email=a@b commit"])(
    "never waits for a person: %s",
    async (command) => {
      const { exec } = workspace({}, { env: { ...process.env, GIT_EDITOR: "sleep 60;:" } });
      expect((await exec(command)).timedOut).toBe(false);
    },
  );

  it("stops a command with SIGTERM, keeps its output, and then kills what ignores it", async () => {
    const script = `trap 'echo bye; exit' TERM; sh -c 'trap "" TERM; echo $$; exec sleep 60' & wait`;
    const controller = new AbortController();
    const result = await workspace().exec(script, { signal: controller.signal, onOutput: () => controller.abort() });
    const [pid, farewell] = result.stdout.split("\n");
    expect(farewell).toBe("bye");
    expect(isRunning(pid)).toBe(false);
  });

  it("stops on an abort, and starts nothing after one", async () => {
    const { exec, at } = workspace();
    const controller = new AbortController();
    const options = { signal: controller.signal, onOutput: () => controller.abort() };
    expect(await exec("echo go; sleep 60", options)).toMatchObject({ aborted: true, timedOut: false, stdout: "go\n" });
    expect((await exec("touch f", options)).aborted).toBe(true);
    expect(existsSync(at("f"))).toBe(false);
  });
});

describe("background children", () => {
  it.each(["sleep 60", "while echo t >&2; do sleep 0.02; done"])(
    "do not hold the call, and live until cleanup: %s",
    async (child) => {
      const { exec, environment } = workspace();
      const { stdout, notes } = await exec(`(${child}) & echo $!`);
      expect(notes.join()).toMatch(/still running/);
      await exec("sleep 0.1");
      expect(isRunning(stdout)).toBe(true);
      await environment.cleanup();
      expect(isRunning(stdout)).toBe(false);
    },
  );

  it("do not hold the call from another process group either", async () => {
    const { stdout } = await workspace().exec("set -m; sleep 60 & echo $!");
    expect(isRunning(stdout)).toBe(true);
    process.kill(Number(stdout));
  });
});

describe("when our process ends", () => {
  let program;
  beforeAll(async () => {
    const source = fileURLToPath(new URL("local-environment.ts", import.meta.url));
    const folder = folderWith({
      "main.ts": `import { LocalExecutionEnvironment } from ${JSON.stringify(source)};
        process.stdin.on("data", () => process.exit());
        const onOutput = (_, text) => process.stdout.write(text);
        new LocalExecutionEnvironment().execCommand("trap '' TERM; sleep 60 & echo $!; wait", { timeoutMs: 60000, onOutput });`,
    });
    const options = { config: false, silent: true, format: "cjs", noExternal: [/./] };
    await build({
      ...options,
      entry: [folder.at("main.ts")],
      outDir: folder.path,
      outExtension: () => ({ js: ".cjs" }),
    });
    program = folder.at("main.cjs");
  });

  it("no command survives an exit, SIGINT, SIGTERM, SIGHUP or SIGKILL", async () => {
    const orphans = await Promise.all(
      ["exit", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"].map(async (how) => {
        const child = spawn(process.execPath, [program], { stdio: ["pipe", "pipe", "inherit"] });
        onTestFinished(() => child.kill("SIGKILL"));
        const [pid] = await once(child.stdout, "data");
        expect(isRunning(pid)).toBe(true);
        if (how === "exit") child.stdin.write("x");
        else child.kill(how);
        return pid;
      }),
    );
    await expect.poll(() => orphans.filter(isRunning), eventually).toEqual([]);
  });
});

describe("output", () => {
  it("joins a character that arrives in two pieces", async () => {
    const pieces = [];
    const onOutput = (_, text) => pieces.push(text);
    const { stdout } = await workspace().exec(String.raw`printf '\xe4\xbd'; sleep 0.1; printf '\xa0'`, { onOutput });
    expect([stdout, ...pieces]).toEqual(["你", "你"]);
  });

  it.each(["a", "ab", "abc", "abcd"])(
    "keeps a whole-character head and tail, and spills the rest (%s)",
    async (edge) => {
      const { exec, environment } = workspace();
      const { stdout, notes } = await exec(`printf ${edge}; yes 😀 | tr -d '\\n' | head -c 2000000; printf ${edge}`);
      const [, head, omitted, tail] = /^(.*)\n\[\.\.\. output truncated: (\d+) bytes omitted \.\.\.\]\n(.*)$/.exec(
        stdout,
      );
      const total = 2_000_000 + 2 * edge.length;
      expect(Buffer.byteLength(head + tail) + Number(omitted)).toBe(total);
      expect((head + tail).replaceAll("😀", "")).toBe(edge + edge);
      const spill = /in (\S+)\.$/.exec(notes[0])[1];
      expect(statSync(spill).size).toBe(total);
      await environment.cleanup();
      expect(existsSync(spill)).toBe(false);
    },
  );

  it("writes log files, capped at 100 MB", async () => {
    const { exec, at } = workspace();
    const logFiles = { stdout: at("logs/out"), stderr: at("logs/err") };
    const { stdout, notes } = await exec("head -c 101000000 /dev/zero; echo end; echo e >&2", { logFiles });
    expect(stdout.length).toBeLessThan(600_000);
    expect(stdout.slice(-4)).toBe("end\n");
    expect(notes[0]).toMatch(/first 100 MB/);
    expect(statSync(logFiles.stdout).size).toBe(100_000_000);
    expect(readFileSync(logFiles.stderr, "utf8")).toBe("e\n");
  });

  it("says so if a log cannot be written, and still runs the command", async () => {
    const { exec, at } = workspace({ file: "" });
    const result = await exec("echo hi", { logFiles: { stdout: at("file/out"), stderr: at("err") } });
    expect(result.stdout).toBe("hi\n");
    expect(result.notes.join()).toMatch(/log of stdout could not be written/);
  });
});

describe("variables", () => {
  const secrets = [
    "A_API_KEY",
    "a_secret",
    "GH_TOKEN",
    "PGPASSWORD",
    "A_CREDENTIAL",
    "AWS_SECRET_ACCESS_KEY",
    "API_KEY",
  ];
  const others = ["GOPATH", "TOKENIZERS_PARALLELISM", "odd.name"];
  const names = [...secrets, ...others];
  const env = { PATH: process.env.PATH, ...Object.fromEntries(names.map((name) => [name, "x"])) };

  it.each([
    [undefined, others],
    ["all", names],
    ["core", ["GOPATH"]],
    ["none", []],
  ])("the policy %s", async (envPolicy, expected) => {
    const { stdout } = await workspace({}, { env, envPolicy }).exec("env");
    expect(names.filter((name) => stdout.split("\n").includes(`${name}=x`))).toEqual(expected);
  });
});

describe("files", () => {
  it("reads a range of lines, and tells what exists", async () => {
    const { environment } = workspace({ f: "1\n2\n3\n" });
    expect(await environment.readFile("f", 2, 1)).toBe("2\n");
    expect([await environment.fileExists("f"), await environment.fileExists("f/g")]).toEqual([true, false]);
  });

  it("resolves links before .., also to a target that does not exist yet", async () => {
    const { environment, at } = workspace({ "deep/inner/f": "" });
    symlinkSync("deep/inner", at("link"));
    symlinkSync("../new", at("deep/inner/dangling"));
    expect(await environment.realPath("link/../x")).toBe(at("deep/x"));
    expect(await environment.realPath("link/dangling")).toBe(at("deep/new"));
    expect(await environment.realPath("missing/../link/f")).toBe(at("deep/inner/f"));
  });

  it("refuses a pipe instead of waiting on it", async () => {
    const { environment, at } = workspace();
    execFileSync("mkfifo", [at("pipe")]);
    await expect(environment.readFile("pipe")).rejects.toThrow(/not a regular file/);
    await expect(environment.writeFile("pipe", "x")).rejects.toThrow(/not a regular file/);
  });

  it("refuses to initialize in a missing directory", async () => {
    const environment = new LocalExecutionEnvironment({ workingDirectory: folderWith().at("gone") });
    await expect(environment.initialize()).rejects.toThrow(/does not exist/);
  });

  it("can be viewed from a subdirectory", async () => {
    const { environment, at } = workspace({ "sub/f": "needle", g: "needle" });
    const view = await withWorkingDirectory(environment, "sub");
    expect(await view.glob("*", ".")).toEqual(["f"]);
    expect((await view.grep("needle", "..")).matches.map(({ path }) => path)).toEqual([at("g"), "f"]);
    expect((await view.execCommand("cat f", { timeoutMs: 20_000 })).stdout).toBe("needle");
  });
});
