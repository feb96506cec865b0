import { expect, it } from "vitest";
import { forEach, tool } from "../../../pipeline/test/scratch.js";
import { createServed } from "../../test/served.js";

it("lists, reads and streams a run's items", async () => {
  const served = await createServed();
  const id = await served.submit(forEach("printf 'src/a b\\nbad\\nc\\n'", tool("work", 'test "$item" != bad')));
  const run = await served.reaches(id, "fail");
  expect(run.progress).toMatchObject([{ node: "each", total: 3, done: 2, failed: 1 }]);

  const items = `/pipelines/${id}/items`;
  expect(await served.get(`${items}?group=done&offset=1`)).toMatchObject({
    total: 2,
    items: [{ label: "c", number: 3 }],
  });
  const first = await served.get(`${items}/${encodeURIComponent("src/a b")}`);
  expect(first).toMatchObject({ number: 1, status: "success", stages: [{ node: "work", item: "src/a b" }] });
  expect(await served.call("GET", `${items}/bda`)).toMatchObject({ status: 404 });

  const events = await (await served.follow(id, { query: "?item=bad" })).done;
  expect(events.at(0)).toMatchObject({ type: "branch_started", item: "bad" });
  expect(events.at(-1)).toMatchObject({ type: "branch_completed", id: "bad" });
  const rest = await (await served.follow(id, { query: "?item=bad", after: events[1].eventId })).done;
  expect(rest).toEqual(events.slice(2));
});
