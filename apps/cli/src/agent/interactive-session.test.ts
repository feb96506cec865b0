import { startScriptedServer } from "@attractor/llm/testing";
import { expect, it, onTestFinished } from "vitest";
import { hasProgram } from "../../../../test/machine.js";
import { onTerminal } from "../../test/on-terminal.js";
import { createScratch } from "../../test/scratch.js";

it.runIf(hasProgram("python3"))(
  "is what a bare attractor starts on a terminal, goes on with --continue, and restores the terminal",
  async () => {
    const server = await startScriptedServer(["First reply.", "Third reply."]);
    onTestFinished(server.close);
    const scratch = createScratch({ "a.ts": "export const f = (a: 1) => a && 2;\n" });
    Object.assign(scratch.env, server.env);

    const first = onTerminal(scratch);
    await first.sees("Ask anything");
    first.press("/analyze a.ts\r");
    await first.sees("f(a: 1)  line 1, complexity 2");
    first.press("\x1b[Zhello\r");
    await first.sees(/First reply[\s\S]*Ask anything/);
    first.press("\x03\x03");
    expect(await first.ended).toEqual({
      code: 0,
      shown: expect.stringMatching(/2004l.*\s+.*To go on: attractor resume \w+/),
    });

    const second = onTerminal(scratch, "agent", "--continue");
    await second.sees(/hello[\s\S]*First reply[\s\S]* auto /);
    process.kill(second.pid(), "SIGTERM");
    expect(await second.ended).toEqual({ code: 130, shown: expect.stringContaining("\x1b[?2004l") });

    expect(await scratch.run("agent", "--continue", "-p", "more")).toMatchObject({ code: 0, stdout: "Third reply.\n" });
    expect(server.requests[1].messages).toHaveLength(4);
  },
);
