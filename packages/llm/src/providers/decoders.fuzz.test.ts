import fc from "fast-check";
import { describe, expect } from "vitest";
import { damaged, fuzz, oneOf, textWith } from "../../../../test/fuzz.js";
import { clientAnswering, framesOf, inPieces, PROTOCOLS, weather } from "../../test/wire.js";
import { Message, SDKError, StreamAccumulator } from "../index.js";

const TOKENS = [...'{}[],:"\n', "\n\n", "data: ", "event: ", "[DONE]", "null", "-1"];
const QUICK_RUNS = 40;

const text = textWith("a {}<`").map((each) => `a${each.toWellFormed()}`);
const reply = fc.record({
  reasoning: text,
  text: fc.array(text, { minLength: 1, maxLength: 3 }),
  toolCalls: fc.array(fc.record({ name: oneOf("weather"), arguments: fc.record({ city: text }) }), { maxLength: 2 }),
});
const pieceSize = fc.integer({ min: 1, max: 200 });
const wrongValue = oneOf(undefined, null, true, -1, 1e9, 0.5, "", "x", "constructor", [], [null], {}, { type: "x" });

/** Puts another value at one place in a frame's JSON. */
function withWrongValue(frame, place, value) {
  return frame.replace(/\{.*\}/s, (json) => {
    const parsed = JSON.parse(json);
    const places = [];
    const visit = (holder) => {
      for (const key of Object.keys(holder)) {
        places.push([holder, key]);
        if (typeof holder[key] === "object" && holder[key] !== null) visit(holder[key]);
      }
    };
    visit(parsed);
    const [holder, key] = places[place % places.length] ?? [parsed, "type"];
    holder[key] = value;
    return JSON.stringify(parsed);
  });
}

const FAULTS = {
  lost: () => [],
  doubled: (frame) => [frame, frame],
  wrong: (frame, place, value) => [withWrongValue(frame, place, value)],
};
const fault = fc.tuple(oneOf("lost", "doubled", "wrong", "wrong", "wrong"), fc.nat(), fc.nat(), wrongValue);

function applyFault(frames, [kind, which, place, value]) {
  return frames.flatMap((frame, at) => (at === which % frames.length ? FAULTS[kind](frame, place, value) : [frame]));
}

const isCount = (value) => value === undefined || (Number.isFinite(value) && value >= 0);

describe.each(PROTOCOLS)("$provider", ({ provider }) => {
  async function framesFor(scripted) {
    const { content, closing } = await framesOf(provider, scripted);
    return [...content, ...closing];
  }

  async function read(body, size = 1e6) {
    const accumulator = new StreamAccumulator();
    const { stream } = clientAnswering(provider, () => inPieces(body, size));
    for await (const event of stream({ tools: [weather] })) accumulator.process(event);
    return accumulator.response();
  }

  /** A damaged stream may fail, but only with an error of ours; and what it gives keeps to the types. */
  async function expectSoundOrTypedError(body) {
    const response = await read(body).catch((error) => {
      if (!(error instanceof SDKError)) throw error;
    });
    if (!response) return;
    const { inputTokens, outputTokens, totalTokens, cacheReadTokens, reasoningTokens } = response.usage;
    const counts = [inputTokens, outputTokens, totalTokens, cacheReadTokens, reasoningTokens, response.costUsd];
    expect(counts.filter((count) => !isCount(count))).toEqual([]);
    const strings = [
      response.id,
      response.model,
      response.text,
      response.reasoning ?? "",
      response.finishReason.reason,
    ];
    strings.push(...response.toolCalls.flatMap(({ id, name }) => [id, name]));
    expect(strings.filter((each) => typeof each !== "string")).toEqual([]);
    expect(response.text).not.toMatch(/undefined|\[object Object\]/);
  }

  fuzz(
    "any reply, in pieces of any size, is decoded whole",
    fc.tuple(reply, pieceSize),
    async ([scripted, size]) => {
      const response = await read((await framesFor(scripted)).join(""), size);
      expect(Message.text(response.message)).toBe(scripted.text.join(""));
      expect(response).toMatchObject({ reasoning: scripted.reasoning, toolCalls: scripted.toolCalls });
    },
    QUICK_RUNS,
  );

  fuzz(
    "events that are lost, doubled or of the wrong shape give a sound response or a typed error",
    fc.tuple(reply, fc.array(fault, { minLength: 1, maxLength: 3 })),
    async ([scripted, faults]) =>
      expectSoundOrTypedError(faults.reduce(applyFault, await framesFor(scripted)).join("")),
    QUICK_RUNS,
  );

  fuzz(
    "so do damaged bytes",
    fc.tuple(reply, fc.gen()),
    async ([scripted, pick]) => {
      const body = (await framesFor(scripted)).join("");
      await expectSoundOrTypedError(pick(damaged, oneOf(body), TOKENS));
    },
    QUICK_RUNS,
  );
});
