import { describe, expect, it } from "vitest";
import { Transcript } from "./transcript.js";

function transcriptOf(...events) {
  const transcript = new Transcript();
  for (const event of events) transcript.add({ sessionId: "main", ...event });
  return transcript;
}

const begin = { type: "assistant_text_start" };
const delta = (text) => ({ type: "assistant_text_delta", delta: text });
const end = (text) => ({ type: "assistant_text_end", text });
const texts = ({ entries }) => entries.map(({ text }) => text).filter(Boolean);

describe("a transcript", () => {
  it("knows a judge by its events' mark, whatever its session is called", () => {
    const transcript = new Transcript();
    transcript.add({ sessionId: "second", ...end("It passes.") }, true);
    transcript.add({ sessionId: "run.1.judge-1", ...end("Done.") });
    expect(transcript.entries.map(({ speaker }) => speaker)).toEqual(["Judge", undefined]);
  });

  it("grows by deltas, and has the reply once when it comes whole", () => {
    expect(transcriptOf(begin, delta("Hel"), delta("lo")).entries).toMatchObject([{ text: "Hello", isWhole: false }]);
    expect(transcriptOf(begin, delta("Hel"), end("Hello")).entries).toMatchObject([{ text: "Hello", isWhole: true }]);
  });

  it("marks a reply whose beginning it missed", () => {
    expect(texts(transcriptOf(delta("lo")))).toEqual(["… lo"]);
  });

  it("takes back what a failed request streamed", () => {
    const transcript = transcriptOf(begin, delta("Void"), { type: "retrying", reason: "Overloaded." }, end("Again"));
    expect(texts(transcript)).toEqual(["Overloaded. It will be asked again.", "Again"]);
  });

  it("sets the first input apart as the prompt", () => {
    const transcript = transcriptOf({ type: "user_input", text: "First" }, { type: "user_input", text: "Second" });
    expect([transcript.prompt, texts(transcript)]).toEqual(["First", ["Second"]]);
  });

  it("pairs calls with their results by session, whatever their order", () => {
    const helper = { sessionId: "helper", spawnedBy: "main" };
    const start = { type: "tool_call_start", callId: "1", name: "shell" };
    const { entries } = transcriptOf(
      start,
      { ...start, ...helper },
      { type: "tool_call_end", callId: "1", output: "no", isError: true, ...helper },
      start,
      { type: "tool_call_output_delta", callId: "1", delta: "so far" },
    );
    expect(entries).toMatchObject([
      { state: "running", output: "so far", speaker: undefined },
      { state: "failed", output: "no", speaker: "Subagent" },
    ]);
  });
});
