import { describe, expect, it } from "vitest";
import { workspace } from "../../test/workspace.js";
import { shellTool } from "./shell.js";

describe("shell", () => {
  it("shows both streams and the exit code, and a failure is an error", async () => {
    const result = await workspace().call(shellTool, { command: "echo out; echo err >&2; exit 2" });
    expect(result.output).toMatch(/^out\n\[stderr\]\nerr\n\[Exit code 2 after \d+ ms\]$/);
    expect(result.isError).toBe(true);
  });

  it("waits 120 s by default, and never longer than the maximum", async () => {
    const { call, environment } = workspace();
    const timeouts = [];
    const execCommand = environment.execCommand.bind(environment);
    environment.execCommand = (command, options) => timeouts.push(options.timeoutMs) && execCommand(command, options);
    for (const timeout_ms of [undefined, 5000, 9e9]) await call(shellTool, { command: "true", timeout_ms });
    expect(timeouts).toEqual([120_000, 5000, 600_000]);
  });

  it("tells the model how to get more time", async () => {
    const { output } = await workspace().call(shellTool, { command: "sleep 60" }, { defaultCommandTimeoutMs: 50 });
    expect(output).toMatch(/timed out after 50ms.*timeout_ms/s);
  });

  it("bounds its live output", async () => {
    let received = 0;
    const onOutput = (text) => (received += text.length);
    await workspace().call(shellTool, { command: "yes | head -c 5000000" }, { onOutput });
    expect(received).toBeGreaterThan(900_000);
    expect(received).toBeLessThan(1_200_000);
  });
});
