import { expect, it } from "vitest";
import { allowDomainFlags, covers, domainProblem, parseDestination, parseDomain } from "./domains.js";

it.each([
  ["example.com", "example.com:443", true],
  ["example.com", "EXAMPLE.com.:22", true],
  ["example.com", "www.example.com:443", false],
  ["example.com", "example.com.other.test:443", false],
  ["*.example.com", "a.b.example.com:443", true],
  ["*.example.com", "example.com:443", false],
  ["*.example.com", "notexample.com:443", false],
  ["example.com:8443", "example.com:443", false],
  ["*.example.com:443", "a.example.com:443", true],
  ["bücher.example", "xn--bcher-kva.example:443", true],
  ["127.0.0.1:5432", "0x7f.1:5432", true],
  ["[::1]:5432", "[0:0::1]:5432", true],
])("%s allows %s: %s", (entry, wanted, expected) => {
  expect(covers(parseDomain(entry), parseDestination(wanted))).toBe(expected);
});

it("a name does not cover the wildcard below it, and a wider wildcard does", () => {
  expect(covers(parseDomain("example.com"), parseDomain("*.example.com"))).toBe(false);
  expect(covers(parseDomain("*.example.com"), parseDomain("*.a.example.com"))).toBe(true);
  expect(covers(parseDomain("example.com:443"), parseDomain("example.com"))).toBe(false);
});

it.each([
  "",
  "https://example.com",
  "a.com/x",
  "a.*.com",
  "*.10.0.0.1",
  "a.com:0",
  "a.com:70000",
  "a..com",
  "a b",
  "u@a.com",
])("%j is no domain, and the message says what is", (text) =>
  expect(domainProblem(text)).toMatch(/is not a domain\. Write a name such as/),
);

it.each([
  "other.test\0.example.com:443",
  "other.test%00.example.com:443",
  "other.test#.example.com:443",
  "example.com",
])("%j is no destination", (text) => expect(parseDestination(text)).toBeUndefined());

it("sends somebody who wants everything to --allow-network, and quotes what a shell would expand", () => {
  expect(domainProblem("*")).toMatch(/--allow-network/);
  expect(allowDomainFlags(["a.test", "*.b.test"])).toBe("--allow-domain a.test --allow-domain '*.b.test'");
});
