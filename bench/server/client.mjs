import assert from "node:assert/strict";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";

export const TOKEN = "benchmark";

const agent = new Agent({ keepAlive: true });

export function send(url, body) {
  const options = { agent, method: body ? "POST" : "GET", headers: { Authorization: `Bearer ${TOKEN}` } };
  return new Promise((resolve, reject) => request(url, options, resolve).on("error", reject).end(JSON.stringify(body)));
}

export async function call(url, body) {
  const response = await send(url, body);
  const result = await json(response);
  assert(response.statusCode < 300, JSON.stringify(result));
  return result;
}

export async function timed(url) {
  const began = performance.now();
  await call(url);
  return performance.now() - began;
}

export function percentile(times, share) {
  return +times.toSorted((a, b) => a - b)[Math.floor((times.length - 1) * share)].toFixed(2);
}
