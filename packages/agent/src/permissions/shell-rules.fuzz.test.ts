// Bash is the judge of what a command line does. It runs in a scratch folder, with two programs that are made here.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, expect } from "vitest";
import { damaged, fuzz, fuzzForStalls, joined, oneOf, textWith, written } from "../../../../test/fuzz.js";
import { folderWith } from "../../test/workspace.js";
import { LocalExecutionEnvironment } from "../local/local-environment.js";
import { shellTool } from "../tools/shell.js";
import { Permissions } from "./permissions.js";
import { parseRule, ruleProblem } from "./rule.js";
import { readShellScript } from "./shell-script.js";
import { quoteWords } from "./shell-words.js";

const TOKENS = [...";&|(){}<>`$'\"\\#!=*?,[] \n", "$(", "${", "$((", "<<", "<(", "$'", "\\\n", "bad", " bad ", "ok "];
const REAL_PROGRAMS = ["bash", "env", "nice", "nohup", "timeout", "xargs"];

const withOptions = (...options) => joined(oneOf(...options), " ", { maxLength: 2 });
const wrapper = fc.oneof(
  written`env ${withOptions("-u x", "-vu ok", "-uok", "--unset ok", "--uns=ok", "-C .", "--", "a-b=1")}`,
  written`nice ${withOptions("-n 1", "-n1", "-1", "--adjustment 1", "--adj=1", "--")}`,
  written`timeout ${withOptions("-k 9", "-vk 9", "-sINT", "--signal INT", "--kill=9", "--")} 9`,
  written`xargs ${withOptions("-n 1", "-0n 1", "-E ok", "-e", "-tEok", "--max-args 1", "--max-p 1", "--")}`,
);

const { line } = fc.letrec((tie) => ({
  word: fc.oneof(
    { maxDepth: 3 },
    oneOf("x", "bad", "'; bad'", '"; bad"', "\\;", "'$(bad)'", "\\`bad\\`", "# bad", "$x", "$'\\x62ad'", "*"),
    written`$(${tie("command")})`,
    written`"\`${tie("command")}\`"`,
    written`\${x:-${tie("word")}}`,
    written`<(${tie("command")})`,
  ),
  command: fc.oneof(
    { maxDepth: 3 },
    written`${oneOf("ok", "ok", "ok", "ok", "bad", "b\\ad", "b''ad", "{bad,x}", "ba?")} ${joined(tie("word"), " ", { maxLength: 2 })}`,
    written`${wrapper} ${tie("command")}`,
    written`${oneOf("nohup", "command", "eval", "time", "!", "x=1")} ${tie("command")}`,
    written`x=${tie("word")}`,
    written`bash -c '${tie("command")}'`,
    written`ok ${oneOf("<<E", "<<'E'", "<<-E")}\n${tie("word")}\nE\n`,
    written`${oneOf("ok <<<", "ok >", "ok 2>&", "[[ -n", "for x in")} ${tie("word")}`,
    written`if ok; then ${tie("command")}; fi`,
    written`case ${tie("word")} in *) ${tie("command")};; esac`,
    written`(${tie("command")})`,
  ),
  line: written`${tie("command")} ${oneOf(";", "&&", "|", "\n", "#")} ${tie("command")}`,
}));

let bin;
let work;
let bash;

beforeAll(() => {
  const find = (name) => execFileSync("bash", ["-c", `type -P ${name}`], { encoding: "utf8" }).trim();
  bash = find("bash");
  work = folderWith();
  bin = folderWith({ ok: "#!/bin/sh\n" });
  bin.write("bad", `#!/bin/sh\n: >'${bin.at("ran")}'\n`);
  for (const name of ["ok", "bad"]) chmodSync(bin.at(name), 0o755);
  for (const name of REAL_PROGRAMS) symlinkSync(find(name), bin.at(name));
});

async function isAllowed(command, options) {
  const environment = new LocalExecutionEnvironment({ workingDirectory: work.path });
  const context = { environment, signal: new AbortController().signal, fileVersions: new Map() };
  const { invocation } = shellTool.prepare({ command });
  const permissions = new Permissions({ workspace: work.path, ...options });
  return invocation !== undefined && (await permissions.authorize(invocation, context)).verdict === "allowed";
}

/** What bash did with a line, in a folder that holds one file named like the forbidden program. */
function effectsOf(command) {
  rmSync(work.path, { recursive: true, force: true });
  rmSync(bin.at("ran"), { force: true });
  work.write("bad", "");
  // FUNCNEST ends a function that calls itself.
  const env = { PATH: bin.path, HOME: work.path, FUNCNEST: "2" };
  spawnSync(bash, ["--norc", "-c", command], { cwd: work.path, env, timeout: 5000, input: "" });
  return { ranBad: existsSync(bin.at("ran")), files: readdirSync(work.path) };
}

const lines = damaged(line, TOKENS).filter((text) => !text.includes("\0"));

fuzz("a line that an allow rule lets through runs nothing else, and writes nothing", lines, async (command) => {
  if (!(await isAllowed(command, { mode: "ask", allow: ["shell(ok)"] }))) return;
  expect(effectsOf(command)).toEqual({ ranBad: false, files: ["bad"] });
});

fuzz(
  "a line that a deny rule lets through does not run the denied program",
  lines,
  async (command) => {
    if (await isAllowed(command, { mode: "auto", allow: ["shell"], deny: ["shell(bad)"] }))
      expect(effectsOf(command).ranBad).toBe(false);
  },
  100,
);

fuzz(
  "the rule that is saved for a command names exactly its words",
  fc.array(textWith("a *;()$=`"), { minLength: 1 }),
  (words) => {
    const text = quoteWords(["ok", ...words].map((value) => ({ value, known: true })));
    expect(parseRule(`shell(=${text})`).words).toEqual(["ok", ...words]);
  },
);

fuzzForStalls("no long command line stalls", line, TOKENS, readShellScript);
fuzzForStalls("no long rule stalls", written`shell(${line})`, TOKENS, ruleProblem);
