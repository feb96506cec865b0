import { describe, expect, it } from "vitest";
import { createScratch, done } from "../../../test/scratch.js";

const replies = ({ n }) => done(`reply-${n}`);
/** For each request, the replies that its history holds as the model's own. */
const histories = ({ client }) =>
  client.requests.map(({ messages }) =>
    messages
      .filter(({ role }) => role === "assistant")
      .map(({ content }) => content[0].text)
      .join(" "),
  );

describe("fidelity", () => {
  it("by default starts afresh, with the earlier stages and their replies in the prompt", async () => {
    const scratch = await createScratch({}, replies);
    await scratch.run("start -> a -> b -> exit");
    expect(histories(scratch)).toEqual(["", ""]);
    expect(scratch.prompt(1)).toMatch(/- a: success.*reply-0/s);
  });

  it("on an edge beats the node's, and truncate carries only the goal and the run's id", async () => {
    const scratch = await createScratch({}, replies);
    const { runId } = await scratch.run('goal="Win" b [fidelity=full] start -> a a -> b [fidelity=truncate] b -> exit');
    expect(scratch.prompt(1)).toMatch(new RegExp(`${runId}.*Win`, "s"));
    expect(scratch.prompt(1)).not.toContain("reply-0");
  });

  it("full goes on in the previous stage's session, with the same tools, also after a pause", async () => {
    const scratch = await createScratch({}, replies);
    const first = await scratch.run("default_fidelity=full g [shape=hexagon] start -> a -> b -> g -> c -> exit");
    await scratch.resume(first, { autoApprove: true });
    expect(histories(scratch)).toEqual(["", "reply-0", "reply-0 reply-1"]);
    expect(scratch.client.requests[2].tools).toEqual(scratch.client.requests[0].tools);
  });

  it("full keeps named threads apart, and parallel branches too", async () => {
    const scratch = await createScratch({}, replies);
    await scratch.run(`default_fidelity=full node [thread_id=x] a c d e node [thread_id=y] b fan [shape=component, max_parallel=1]
      start -> a -> b -> c -> fan fan -> {d e} {d e} -> exit`);
    expect(histories(scratch)).toEqual(["", "", "reply-0", "", ""]);
  });

  it.each([
    ["summary:low", 600],
    ["summary:medium", 1500],
    ["compact", 2500],
    ["summary:high", 3000],
  ])("%s keeps to %d tokens however long the run", async (fidelity, tokens) => {
    const ids = Array.from({ length: 120 }, (_, index) => `n${index}`);
    const noisy = ({ node }) => ({
      status: "success",
      notes: "n".repeat(900),
      output: `${node.id} ${"😀".repeat(9000)}`,
      contextUpdates: { [node.id]: "v".repeat(900) },
    });
    let prompt = "";
    const backend = (_, text) => {
      prompt = text;
      return "Done.";
    };
    const body = `last [fidelity="${fidelity}", auto_status=true] node [type=noisy] start -> ${ids.join(" -> ")} -> last -> exit`;
    await (await createScratch()).run(body, { handlers: { noisy }, backend });
    expect(prompt).toContain("## Output of n119");
    expect(prompt.isWellFormed()).toBe(true);
    expect(prompt.length).toBeLessThanOrEqual(tokens * 4);
    expect(prompt.length).toBeGreaterThan(tokens * 3);
  });
});
