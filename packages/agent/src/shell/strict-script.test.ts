// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are shell scripts
import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { variablesRead } from "./script-variables.js";
import { stoppedAt, withoutNotes } from "./strict-runtime.js";
import { spelledOut, strictScript } from "./strict-script.js";

const variables = {
  piped: "false | cat",
  lines: "false\necho done",
  passing: "echo 'it'\\''s' | cat",
  careful: "false; status=$?; [ $status = 1 ]",
  finds: "{ echo TODO; seq 200000; } | grep -q TODO",
  itself: 'test -n "$inside" || inside=1 bash -c "$itself"',
};

function bash(script) {
  const env = { PATH: process.env.PATH, ...variables };
  return spawnSync("bash", ["--norc", "-c", script], {
    env,
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
    timeout: 60_000,
  });
}
const strictly = (script, gate) => bash(strictScript(script, { gate, variables }));

const LONG = "{ echo TODO; seq 200000; }";
const NODE_WRITER = `node -e 'for (let n = 0; n < 99999; n++) require("fs").writeSync(1, "a line\\n")' 2>/dev/null`;

const FAILS_EVERYWHERE = [
  "false | tail -20",
  "false 2>&1 | cat | cat",
  "false |& cat",
  "false | head -1",
  "false\necho finished",
  "false | cat # a comment",
  "false |\n  cat\necho finished",
  "time false | cat",
  "false | cat && echo passed",
  "false | cat || exit 1",
  "(false | cat); echo finished",
  "(false; true)",
  "{ false; true; } | cat",
  "[[ a = b ]]; echo finished",
  "check() { false | cat; }; check; echo finished",
  "check() { false; true; }; check",
  "for n in 1 2; do [ $n = 2 ] | cat; done",
  "seq 2 | while read n; do [ $n = 2 ]; echo; done",
  "if true; then false | cat; fi",
  "if false; then :; elif true; then false | cat; else :; fi",
  "case a in a) false | cat;; esac",
  "out=$(false | cat); echo finished",
  'out="$(false; echo text)"',
  'out="`false "a" | cat`"',
  "out=$(inner=$(false | cat); echo text)",
  "cat <<EOF | false | cat\ntext\nEOF\necho finished",
  "eval 'false | cat'",
  'eval "$piped"',
  'eval "$lines"',
  'bash -c "$piped"',
  'bash -c "${piped:?is empty}"',
  'bash -c "$lines"',
  'sh -c "$piped"',
  'timeout 60 env A=1 bash -c "cd . && $piped"',
  `! ${LONG} | grep -q TODO`,
  `if ${LONG} | grep -q TODO; then exit 1; fi`,
  "if { echo 'not ok'; false; } | grep -q 'not ok'; then exit 1; fi",
  "{ echo 'not ok'; false; } | grep -q 'not ok' && exit 1\necho finished",
  "{ echo 'not ok'; false; } | grep 'not ok' && { echo bad; exit 1; }\necho finished",
  "has() { { echo a; false; } | grep -q a; }; ! has",
  '! bash -c "$finds"',
  `bash -c '! ${LONG} | grep -q TODO'`,
  `word=TODO; bash -c "! ${LONG} | grep -q $word"`,
  "echo '$?' | cat; false; true",
  "false; echo 'set +e'",
  "echo (",
];

const FAILS_IN_GATES = [
  "set -e\nfalse | cat",
  "set -eu; false | cat; echo finished",
  "false && true\necho finished",
  "set -e\nfalse && true\necho finished",
  "true && false && true; echo finished",
  "[ -d . ] && false && true\necho finished",
  "false && echo a || false && echo b\necho finished",
  "for n in 1 2; do [ $n = 2 ] | cat && true; done",
  "{ false && true; }\necho finished",
  "for try in 1 2; do false && break; done\necho finished",
  "! true\necho finished",
  'false; echo "exit $?"',
  'false; status=$?; printf "%s\\n" "$status"',
  'false | cat; echo "${PIPESTATUS[0]}"',
  "false | cat; exit $?",
  "bash -c 'false | cat'",
  "bash -lc 'false; true'",
  "sh -c 'false | cat'",
  `bash -c "sh -c 'false | cat'"`,
  "echo a | xargs -I{} sh -c 'false {} | cat'",
  "bash <<'EOF'\nfalse | cat\nEOF",
  "sh <<EOF\nfalse | cat\nEOF",
  "check='false | cat'; bash -c \"$check\"",
  "check='false | cat'; eval \"$check\"",
  "yes | head -1",
  "{ seq 200000; exit 1; } | head -1",
];

const PASSES = [
  "",
  "# nothing",
  "true | cat",
  "seq 200000 | head -1",
  "seq 200000 | sort -r | head -1 | cat",
  `${NODE_WRITER} | head -1`,
  `${LONG} | grep -q TODO`,
  "first=$(seq 200000 | head -1); echo $first",
  "yes | true",
  "false || true",
  "false | cat || true",
  "if false | cat; then echo yes; else exit 1; fi",
  "while false | cat; do echo once; break; done",
  "until false | cat; do exit 1; done",
  "! true | false",
  "asks() { false | cat; }; if asks; then echo yes; else exit 1; fi",
  "[ -f missing ] && false\necho finished",
  "test -f missing && [ -f other ] && false\necho finished",
  "[[ -f missing ]] && false\necho finished",
  "echo a | grep -q b && false\necho finished",
  "grep TODO /dev/null && exit 1\necho finished",
  "for n in 1 2; do false && continue; echo $n; done",
  "for try in 1 2 3; do expr $try = 2 && break; done\necho finished",
  "count=0; ((count++)); let 'other = 0'; echo $count",
  "false\nif [ $? -ne 0 ]; then echo handled; fi",
  "false; status=$?; echo cleaning; [ $status = 1 ]",
  "set -e; false && true; status=$?; [ $status = 1 ]",
  "set +e\nfalse\necho went on",
  "set +o pipefail; false | cat",
  'false | cat\nif [ "${PIPESTATUS[0]}" -ne 0 ]; then echo handled; fi',
  'echo "found: $(grep -c a /dev/null | cat)"',
  "set -u; echo a | cat; true && true; echo b",
  "cat <<'EOF' | cat\nfalse | cat $(false) '\nEOF\necho $LINENO",
  "true && cat <<EOF\n$(false | cat) text\nEOF\necho $LINENO",
  "echo a |\n  cat\nbash -c 'echo b | cat\necho $LINENO'\necho $LINENO",
  `echo "it's" 'a "b"' \\| é😀 | cat; echo $'c\\td' | cat`,
  "bash -c 'echo \"$0 $1\" | cat' zero one",
  "sleep 0 | cat &\nwait $!",
  'bash -c "$passing"',
  'eval "$passing"',
  'bash -c "$careful"',
  'eval "$careful"',
  'bash -c "$itself"',
  'piped=true; bash -c "$piped"',
  "check='name=kept'; eval \"$check\"; if false | cat; then echo $name; fi",
  "trap 'echo leaving' EXIT; echo a | cat",
];

describe("a strict script, with bash as the judge", () => {
  const passes = (script) => ({
    tool: strictly(script, false).status === 0,
    gate: strictly(script, true).status === 0,
  });

  it.each(FAILS_EVERYWHERE)("fails: %j", (script) => expect(passes(script)).toEqual({ tool: false, gate: false }));

  it.each(FAILS_IN_GATES)("fails only as a gate: %j", (script) => {
    expect(passes(script)).toEqual({ tool: true, gate: false });
  });

  it.each(PASSES)("does what it does as written: %j", (script) => {
    const expected = { status: 0, stdout: bash(script).stdout, stderr: "" };
    for (const gate of [false, true]) {
      const { status, stdout, stderr } = strictly(script, gate);
      expect({ gate, status, stdout, stderr }).toEqual({ gate, ...expected });
    }
  });

  it("takes a check in a variable to fail under `!` when it would fail by itself", () => {
    expect(passes('! bash -c "$piped"')).toEqual({ tool: true, gate: true });
  });

  it.each([
    ["echo a\nls /missing 2>/dev/null\necho b", "ls /missing 2> /dev/null"],
    ["sh -c 'exit 3' | tail -20", "sh -c 'exit 3'"],
    ["true && false && true\necho b", "true && false"],
    ["check() { (false; true); }; check; true", "false"],
    ['bash -c "$piped"', "false"],
    ["false | cat || true\nexit 1", undefined],
    ["true\nfalse", undefined],
  ])("names the command that stopped %j", (script, command) => {
    const { stderr, status } = strictly(script, true);
    expect(stoppedAt(stderr, status)).toBe(command);
    expect(withoutNotes(stderr)).toBe("");
  });

  it("leaves a single command as it is", () => {
    expect(strictScript("cd app && npm test", { gate: true, variables })).toBe("cd app && npm test");
  });
});

describe("a command that is spelled out", () => {
  it.each([
    ['bash -c "${test:?is empty}"', "npm test"],
    ['! bash -c "${test:?is empty}"', "! bash -c 'npm test'"],
    ['cd app && eval "$test"', "cd app && eval 'npm test'"],
    ['test=other; eval "$test"', 'test=other; eval "$test"'],
    ['bash -c "login $API_TOKEN"', 'bash -c "login $API_TOKEN"'],
  ])("%s", (command, shown) => expect(spelledOut(command, { test: "npm test", API_TOKEN: "secret" })).toBe(shown));
});

describe("the variables that a script reads", () => {
  const having = (script, property) =>
    [...variablesRead(script, { check: 'cat "$held"' })]
      .filter(([, use]) => !property || use[property])
      .map(([name]) => name);

  it("include those of nested scripts, and none that is only text", () => {
    const script = `cat "$a" \${b%.js} '$text'; sh -c 'cat $c'; eval "$check"; node -p process.env.d # $comment`;
    expect(having(script).toSorted()).toEqual(["a", "b", "c", "check", "d", "held"]);
  });

  it("say which the script assigns", () => {
    const script = "a=1; for b in x; do read -r c; done; ((d++)); printf -v e x; echo $a $b $c $d $e $f";
    expect(having(script, "assigned").toSorted()).toEqual(["a", "b", "c", "d", "e"]);
  });

  it("say which bash would evaluate", () => {
    const script =
      'echo $((a + $b)) ${text:$c} ${list[$d]} ${#size} $(($(wc -l "$file"))); [[ $e -gt 1 ]]; [ "$f" -gt 1 ]';
    expect(having(script, "computed").toSorted()).toEqual(["a", "b", "c", "d", "e"]);
  });
});
