// Tells whole tests that were added to a file from every other change to it. Added lines alone prove nothing: a `return`,
// a decorator or a pair of comment marks disables a test without removing a character.
import { endOfBlock, indentOf, linesOf } from "./blocks.js";

/** The line that opens a test or a group of them. */
const OPENING = new RegExp(
  [
    /(?:(?:t\.|RSpec\.)?(?:it|test|describe|suite|context|specify)(?:\.(?:each|for|concurrent|serial|describe))*)\s*[("'`]/,
    /(?:RSpec\.)?describe [A-Z]/,
    /(?:async )?def test\w*/,
    /class (?:Test\w*|\w+Test(?:s|Case)?)\b/,
    /func (?:\([^)]*\) )?(?:Test(?!Main\b)|Example|Benchmark|Fuzz)\w*\(/,
    /t\.Run\(/,
  ]
    .map(({ source }) => `^\\s*${source}`)
    .join("|"),
);
/** An annotation that makes a test of whatever follows it, in Java and Rust. */
const MARK = /^\s*(@(\w*Test|Nested)\b|#\[((\w+::)*(test|rstest|test_case)\b|cfg\((all\()?test\b))/;
const ANNOTATION = /^\s*(@|#\[)/;
const COMMENT = /^\s*(\/\/(?!go:| ?\+build| ?@)|#(?![[!])|\/\*.*\*\/$)/;
const STRING_OR_COMMENT =
  /\br#"[\s\S]*?"#|<<[~-]'?([A-Z_]+)\b[\s\S]*?\n\s*\1\b|"""[\s\S]*?"""|'''[\s\S]*?'''|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\*[\s\S]*?\*\/|(?<!\S)(?:\/\/|# ).*/g;
const RUST_STRING_OR_COMMENT = /\/\/.*|\/\*[\s\S]*?\*\/|'\\?"'|\br(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"/g;
const SILENCER =
  /\b(it|test|describe|suite|context)\.only\b|^\s*f(it|describe|context)\b\s*[("']|\b(only|focus): true|, :focus\b|\b(process\.exit|os\._exit|os\.Exit|System\.exit|process::exit)\(0?\)|\bpytest\.exit\(|\bexit!/m;

const IMPORT = new RegExp(
  [
    /import (?:type )?[\w$\s,*{}]+ from ["'][^"'\n]+["'];?/,
    /(?:const|let|var) (?:[\w$]+|\{[\w$\s,:]+\}) = require\(["'][^"'\n]+["']\)(?:\.\w+)?;?/,
    /from [\w.]+ import (?:\([\w\s,]+\)|[\w ,]+)/,
    /import (?:\([^()]*\)|(?:\w+ )?"[^"\n]+"|(?:static )?[\w., ]+;?)/,
    /use [\w\s:,{}]+;/,
  ]
    .map(({ source }) => `^[ \\t]*${source}[ \\t\\r]*$`)
    .join("|"),
  "gm",
);
const HELPER = /^(?:(?:async )?(?:def|func|function) (\w+)\(|const (\w+) = |([A-Z_]+) = |\s*fn (\w+))/;
const HOOK = /^(init$|main$|TestMain$|__|pytest|load_tests|(set_?up|tear_?down|before|after))/i;
const RUBY_REQUIRE = /^require(_relative)? ["'][^"']+["']$/;

interface TestCase {
  /** The line that declares it. */
  readonly title: string;
  readonly end: number;
}

/** Whether this code ends a test run early, or has the runner leave out every test but its own. */
export function silencesOthers(code: string): boolean {
  return SILENCER.test(code.replace(STRING_OR_COMMENT, '""'));
}

/** Whether a file whose name leaves it open is a test. */
export function holdsTests(text: string): boolean {
  const imports = /(require\(|from |import )["']?(node:)?(assert|test|tape?|ava|chai|unittest|pytest)["'/\s]/;
  return imports.test(text) || linesOf(text).some((line) => OPENING.test(line) || MARK.test(line));
}

/**
 * The titles of the tests that a change adds to a file, or nothing if it does more than add tests, helpers and imports.
 * Those that `isNew` knows were added earlier, and may be changed or removed.
 */
export function addedCases(before: string, after: string, isNew: (title: string) => boolean): string[] | undefined {
  const [was, is] = [fold(before, STRING_OR_COMMENT), fold(after, STRING_OR_COMMENT)];
  const old = withoutCases(linesOf(was.replace(IMPORT, "")), isNew);
  if (!keepsImports(was, is, old)) return undefined;
  const lines = linesOf(is.replace(IMPORT, ""));
  const oldLines = new Set(old);
  const oldWords = new Set(old.join("\n").match(/\w+/g));
  const oldNames = new Set(old.map(definedName).filter(Boolean));
  const added: string[] = [];
  let kept = 0;

  /** The new test or helper that begins at a line. */
  function additionAt(at: number): TestCase | undefined {
    const found = caseAt(lines, at);
    if (!found) return isNewHelper(lines[at] ?? "", oldWords) ? blockAt(lines, at) : undefined;
    // In Python and Ruby, the later of two definitions replaces the earlier.
    return found.title === caseAt(old, kept)?.title || oldNames.has(definedName(found.title)) ? undefined : found;
  }

  for (let at = 0; at < lines.length; ) {
    const line = lines[at] ?? "";
    const addition = additionAt(at);
    if (addition) {
      if (!standsAlone(lines.slice(at, addition.end).join("\n"))) return undefined;
      // A title that an old test shares is not recorded, or that one would count as new from now on.
      if (!oldLines.has(addition.title)) added.push(addition.title.trim());
    } else if (line === old[kept]) kept++;
    else if (!RUBY_REQUIRE.test(line) && !introducesTest(lines, at)) return undefined;
    at = addition?.end ?? at + 1;
  }
  return kept === old.length ? added : undefined;
}

/** The items of a Rust file that only a test build has. */
export function inlineTests(source: string): string {
  const lines = linesOf(fold(source, RUST_STRING_OR_COMMENT));
  const items = lines.filter((line) => /^\s*#!\[cfg\(/.test(line));
  for (let at = 0; at < lines.length; at++) {
    const found = ANNOTATION.test(lines[at] ?? "") ? caseAt(lines, at) : undefined;
    if (!found) continue;
    items.push(...lines.slice(at, found.end));
    at = found.end - 1;
  }
  return items.join("\n");
}

/** Puts each string and comment on one line, so that nothing inside it is taken for code. */
function fold(text: string, literal: RegExp): string {
  return text.replace(literal, (found) => found.replace(/\r?\n/g, "\\n"));
}

/** Whether a line is a comment above a test or a helper. Inside a test, one may be what Go expects it to print. */
function introducesTest(lines: readonly string[], start: number): boolean {
  let at = start;
  while (COMMENT.test(lines[at] ?? "")) at++;
  return at > start && (caseAt(lines, at) !== undefined || HELPER.test(lines[at] ?? ""));
}

function blockAt(lines: readonly string[], at: number): TestCase {
  return { title: lines[at] ?? "", end: endOfBlock(lines, at) };
}

/** A new function or constant for new tests: no old line names it, and no runner calls it unasked. */
function isNewHelper(line: string, oldWords: ReadonlySet<string>): boolean {
  const name = HELPER.exec(line)?.slice(1).find(Boolean);
  return name !== undefined && !oldWords.has(name) && !HOOK.test(name);
}

/** The test that begins at a line, which may be the first of its annotations. */
function caseAt(lines: readonly string[], start: number): TestCase | undefined {
  let at = start;
  let isMarked = false;
  for (
    let line = lines[at] ?? "";
    ANNOTATION.test(line) || (at > start && COMMENT.test(line));
    line = lines[at] ?? ""
  ) {
    isMarked ||= MARK.test(line);
    // As in `@Test void adds() {`.
    if (isMarked && /\)[\w\s,]*\{|\}$/.test(line)) break;
    at = endOfBlock(lines, at);
  }
  const title = lines[at];
  if (title === undefined || indentOf(title) !== indentOf(lines[start] ?? "")) return undefined;
  return isMarked || OPENING.test(title) ? blockAt(lines, at) : undefined;
}

function withoutCases(lines: readonly string[], isChosen: (title: string) => boolean): string[] {
  const rest: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const found = caseAt(lines, at) ?? (HELPER.test(line) ? blockAt(lines, at) : undefined);
    if (found && isChosen(found.title.trim())) {
      while (COMMENT.test(rest.at(-1) ?? "")) rest.pop();
      at = found.end - 1;
    } else rest.push(line);
  }
  return rest;
}

function definedName(line: string): string | undefined {
  return /^\s*(?:async )?(?:def|class) (\w+)/.exec(line)?.[1];
}

/** It leaves no bracket, comment or string open for the tests after it to vanish into. */
function standsAlone(block: string): boolean {
  const code = block.replace(STRING_OR_COMMENT, "");
  const count = (character: string): number => code.split(character).length;
  return count("{") === count("}") && !/\/\*|`|"""|'''/.test(code) && !silencesOthers(block);
}

/** Each name that the old tests use still comes from where it did. */
function keepsImports(before: string, after: string, oldLines: readonly string[]): boolean {
  const code = oldLines.join("\n").replace(STRING_OR_COMMENT, "");
  const used = new Set(code.match(/(?<![\w$.])[\w$]+/g));
  const [was, is] = [importsOf(before), importsOf(after)];
  const isLocal = (name: string): boolean => new RegExp(`\\b${name}\\s*:?=[^=]`).test(code) && !was.has(name);
  return [...was.keys(), ...is.keys()].every(
    (name) => !used.has(name) || was.get(name) === is.get(name) || isLocal(name),
  );
}

/** Where each imported name comes from. */
function importsOf(text: string): Map<string, string> {
  const sources = new Map<string, string>();
  const bind = (name: string, source: string): unknown => sources.set(name, `${sources.get(name) ?? ""} ${source}`);
  for (const [statement] of text.matchAll(IMPORT)) {
    if (/^\s*import (\(|(\w+ )?")/.test(statement)) {
      for (const [, alias, path = ""] of statement.replace("import", "").matchAll(/(\w+ )?"([^"]+)"/g))
        bind(alias?.trim() ?? path.slice(path.lastIndexOf("/") + 1), path);
      continue;
    }
    const from = /["'](.+)["']|^\s*from (\S+)|^\s*use ([\w:]+)::/.exec(statement);
    const names = statement
      .replace(from?.[0] ?? "", "")
      .replace(/\b(import|from|require|const|let|var|type|use)\b/g, "");
    for (const item of names.split(/[,{}]/)) {
      const words = item.match(/\w+/g) ?? [];
      const name = words.at(-1);
      if (name) bind(name, [...(from?.slice(1) ?? []), ...words].join(" "));
    }
  }
  return sources;
}
