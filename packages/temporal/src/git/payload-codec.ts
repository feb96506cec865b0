import type { Payload, PayloadCodec } from "@temporalio/common";
import * as z from "zod";
import { payloadRef } from "./refs.js";
import type { Remotes } from "./remote.js";

/** Well below Temporal's 2 MB, since the payloads of one workflow task travel in one message of at most 4 MB. */
const MOST_BYTES = 128 * 1024;
const ENCODING = "attractor/git";
const FILE = "payload.json";

const placeSchema = z.object({ run: z.object({ id: z.string().regex(/^\w+$/), remote: z.string() }) });
const pointerSchema = placeSchema.extend({ commit: z.string().regex(/^\w{40}$/) });

/** Keeps each large payload in its run's remote, and leaves Temporal a pointer to it. */
export function payloadCodec(remotes: Remotes): PayloadCodec {
  async function encode(payload: Payload): Promise<Payload> {
    if (!payload.data || payload.data.length <= MOST_BYTES) return payload;
    const { run } = placeSchema.safeParse(parsed(payload)).data ?? {};
    if (!run) return payload;
    const remote = await remotes.of(run);
    const files = new Map([[FILE, payload.data]]);
    const commit = await remote.repository.commit({ message: "A payload", parents: [], files });
    await remote.push(run.id, [{ ref: payloadRef(run.id, commit), from: undefined, to: commit }], { ms: 2000 });
    return payloadOf(ENCODING, Buffer.from(JSON.stringify({ run, commit })));
  }

  async function decode(payload: Payload): Promise<Payload> {
    if (Buffer.from(payload.metadata?.encoding ?? []).toString() !== ENCODING) return payload;
    const { run, commit } = pointerSchema.parse(parsed(payload));
    const remote = await remotes.of(run);
    const read = async () => (await remote.repository.read([`${commit}:${FILE}`]))[0];
    const file = (await read()) ?? (await remote.fetch(run.id).then(read));
    if (!file) throw new Error(`A payload of run ${run.id} is gone from ${run.remote}.`);
    return payloadOf("json/plain", file.content);
  }

  return {
    encode: (payloads) => Promise.all(payloads.map(encode)),
    decode: (payloads) => Promise.all(payloads.map(decode)),
  };
}

function parsed({ data }: Payload): unknown {
  return JSON.parse(Buffer.from(data ?? []).toString());
}

function payloadOf(encoding: string, data: Uint8Array): Payload {
  return { metadata: { encoding: Buffer.from(encoding) }, data };
}
