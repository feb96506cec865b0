import type { SuiteResult } from "./scenario-file.js";

/** A scenario file that could not be run. */
export interface SuiteError {
  readonly file: string;
  readonly error: string;
}

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const NOT_IN_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

/** Results as JUnit XML, with a suite for each file. */
export function toJUnit(suites: readonly (SuiteResult | SuiteError)[]): string {
  const lines = suites.flatMap((suite) => ("error" in suite ? brokenSuite(suite) : finishedSuite(suite)));
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...element("testsuites", { name: "attractor" }, lines), ""].join(
    "\n",
  );
}

function finishedSuite({ file, scenarios, edges, uncovered }: SuiteResult): string[] {
  const counts = { edges, edges_covered: edges - uncovered.length };
  const properties = Object.entries(counts).flatMap(([name, value]) => element("property", { name, value }));
  const cases = scenarios.flatMap(({ name, failures }) => {
    const text = failures.map(({ line, message }) => `${file}:${line}: ${message}`).join("\n");
    const [first] = failures;
    return element("testcase", { name, classname: file, file }, first ? [problem("failure", first.message, text)] : []);
  });
  const failures = scenarios.filter((scenario) => scenario.failures.length > 0).length;
  const attributes = { name: file, tests: scenarios.length, failures, errors: 0 };
  return element("testsuite", attributes, [...element("properties", {}, properties), ...cases]);
}

function brokenSuite({ file, error }: SuiteError): string[] {
  const testCase = element("testcase", { name: file, classname: file, file }, [problem("error", error, error)]);
  return element("testsuite", { name: file, tests: 1, failures: 0, errors: 1 }, testCase);
}

function problem(tag: string, message: string, text: string): string {
  return `<${tag} message="${escaped(message.split("\n", 1).join())}">${escaped(text)}</${tag}>`;
}

function element(tag: string, attributes: Record<string, string | number>, children: readonly string[] = []): string[] {
  const opening = [
    tag,
    ...Object.entries(attributes).map(([name, value]) => `${name}="${escaped(String(value))}"`),
  ].join(" ");
  return children.length === 0
    ? [`<${opening}/>`]
    : [`<${opening}>`, ...children.map((line) => `  ${line}`), `</${tag}>`];
}

function escaped(text: string): string {
  return text.replace(NOT_IN_XML, "\uFFFD").replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}
