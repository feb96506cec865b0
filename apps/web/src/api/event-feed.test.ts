import { expect, it } from "vitest";
import { EventFeed } from "./event-feed.js";

it("goes on after the last whole event that had an id, however a connection ended", async () => {
  const connections = ['id: 1\ndata: {"n":1}\n\ndata: {"n":"delta"}\n\nid: 2\ndata: {"n', 'id: 2\ndata: {"n":2}\n\n'];
  const [asked, heard] = [[], []];
  const feed = new EventFeed(async (lastEventId) => new Response(connections[asked.push(lastEventId) - 1]));

  for (const _ of connections) await feed.read(({ n }) => heard.push(n), new AbortController().signal);
  expect({ asked, heard }).toEqual({ asked: [undefined, "1"], heard: [1, "delta", 2] });
});
