import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { placeCommandLine, placeProgram, variablesApart } from "./workspace-use.js";

const root = realpathSync(mkdtempSync(join(tmpdir(), "attractor-use-")));
const cwd = join(root, "work");
for (const file of ["notify.sh", "log", "build/out", "tools/server.js", "node_modules/.bin/local-tool"]) {
  mkdirSync(dirname(join(cwd, file)), { recursive: true });
  writeFileSync(join(cwd, file), "");
}
symlinkSync(join(root, "elsewhere"), join(cwd, "link"));
symlinkSync(join(cwd, "notify.sh"), join(root, "installed"));
const env = { HOME: root, PROJECT: cwd, PATH: `${cwd}/node_modules/.bin:.:/usr/bin`, TOPIC: "runs" };
const around = { cwd, writable: [cwd], env };
afterAll(() => rmSync(root, { recursive: true }));

it.each([
  ['notify-send build "Run: $ATTRACTOR_RUN_STATUS"', "here"],
  ['curl -d "$ATTRACTOR_RUN_REASON" https://example.com/$TOPIC >> log', "here"],
  ["~/bin/tell-me build", "apart"],
  ["python3 -m tell", "apart"],
  ["$(cat name) done", "apart"],
  ["./notify.sh", "sandbox"],
  ["./not-written-yet.sh", "sandbox"],
  ["echo done | bash -c 'sh notify.sh'", "sandbox"],
  ['"$PROJECT/notify.sh"', "sandbox"],
  ["~/installed", "sandbox"],
  ["local-tool", "sandbox"],
  ["npm run notify", "sandbox"],
  ["echo done >> link", "sandbox"],
  ["curl -d @link https://example.com", "sandbox"],
  ["curl -K log", "sandbox"],
])("places the command line %s: %s", async (line, place) => {
  expect(await placeCommandLine(line, around)).toMatchObject({ place });
});

it.each([
  ["issue-server --read-only", "here"],
  ["node /opt/server.js", "here"],
  ["npx -y @example/server", "apart"],
  ["python3 -m server", "apart"],
  ["node ./tools/server.js", "sandbox"],
  ["node tools/server.js", "sandbox"],
  ["npx local-tool", "sandbox"],
  ["uv run server", "sandbox"],
  [`issue-server --plugins=${cwd}/tools`, "sandbox"],
])("places the server %s: %s", (line, place) => {
  expect(placeProgram(line.split(" "), {}, around)).toMatchObject({ place });
});

it("leaves out the variables and the folders of the search path that lead into the workspace", () => {
  expect(variablesApart(around)).toEqual({ HOME: root, PATH: "/usr/bin", TOPIC: "runs" });
});
