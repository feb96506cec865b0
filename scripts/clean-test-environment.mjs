// Runs before each test file: no test sees the machine's keys, proxies, home or git configuration.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const KEPT = /^(PATH|CI|NODE_ENV|NODE_V8_COVERAGE|VITEST.*|ATTRACTOR_TEST_.*)$/;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "attractor-test-")));
const outerTemp = tmpdir();

for (const name of Object.keys(process.env)) {
  if (!KEPT.test(name)) delete process.env[name];
}
Object.assign(process.env, {
  HOME: mkdtempSync(join(scratch, "home-")),
  TMPDIR: mkdtempSync(join(scratch, "tmp-")),
  LANG: "C.UTF-8",
  GIT_CONFIG_NOSYSTEM: "1",
});

// Node passes this on to every Node that a test starts, whatever environment the test gives it.
if (process.env.ATTRACTOR_TEST_COVERAGE) process.env.NODE_V8_COVERAGE = process.env.ATTRACTOR_TEST_COVERAGE;

afterAll(() => {
  process.env.TMPDIR = outerTemp;
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
