import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Libsql from "libsql";
import { describe, expect, it, onTestFinished } from "vitest";
import { InMemoryJournal, Store } from "./index.js";

const tally = { kind: "tally", version: 1, summarize: (sum = 0, { add }) => sum + add };
const newHome = () => join(mkdtempSync(join(tmpdir(), "store-")), "home");
const recordsOf = (journal, after) => [...journal.read(after)].map(({ record }) => record);

async function open(home = newHome()) {
  const store = await Store.open(home);
  onTestFinished(() => store.close());
  return store;
}

describe("journals", () => {
  it("copies in another store's records with their times, a few at a time", async () => {
    const store = await open();
    store.copyIn(tally, { id: "copy", parentId: "run", entries: [{ at: 5, record: { add: 1 } }] });
    store.copyIn(tally, { id: "copy", parentId: "run", entries: [{ at: 9, record: { add: 2 } }] });
    expect(store.info(tally, "copy")).toMatchObject({ parentId: "run", createdAt: 5, updatedAt: 9, summary: 3 });
    const other = { id: "copy", entries: [{ at: 9, record: { add: 2 } }] };
    expect(() => store.copyIn({ ...tally, kind: "other" }, other)).toThrow(/another kind/);
  });

  it("keeps records, their order and their summary across processes' openings", async () => {
    const first = await open();
    const journal = first.create(tally, { records: [{ add: 1, text: "nul \0 and half \ud83d" }] });
    journal.append({ add: 2 }, { sync: true });

    const second = await open(first.home);
    const again = second.journal(tally, journal.id);
    expect(again.append({ add: 4 }).seq).toBe(3);
    expect(recordsOf(again)).toEqual([{ add: 1, text: "nul \0 and half \ud83d" }, { add: 2 }, { add: 4 }]);
    expect(second.info(tally, journal.id).summary).toBe(7);
  });

  it.each([
    ["stored", async (records) => (await open()).create(tally, { records })],
    ["in memory", async (records) => new InMemoryJournal("m", records)],
  ])("reads a long journal from any position, %s", async (_, make) => {
    const records = Array.from({ length: 700 }, (_, add) => ({ add }));
    const journal = await make(records);
    for (const after of [0, 255, 256, 444, 700]) expect(recordsOf(journal, after)).toEqual(records.slice(after));
  });

  it("leaves no trace of an append that failed", async () => {
    const store = await open();
    const journal = store.create(tally, { records: [{ add: 1 }] });
    expect(() => journal.append({ add: 2, big: 1n })).toThrow(/BigInt/);
    expect(journal.append({ add: 4 }).seq).toBe(2);
    expect(store.info(tally, journal.id).summary).toBe(5);
  });

  it("refuses a second journal with one id", async () => {
    const store = await open();
    store.create(tally, { id: "a", records: [{ add: 1 }] });
    expect(() => store.create(tally, { id: "a", records: [{ add: 1 }] })).toThrow(/already a journal/);
  });

  it("lists, finds by prefix and deletes whole families", async () => {
    const store = await open();
    for (const [id, parentId] of [["ab1"], ["ab2"], ["ab1.x", "ab1"], ["ab1.x.y", "ab1.x"]]) {
      store.create(tally, { id, parentId, records: [{ add: 1 }] });
    }
    const ids = (infos) => infos.map(({ id }) => id);
    expect(ids(store.list(tally))).toEqual(["ab2", "ab1"]);
    expect(ids(store.descendants(tally, "ab1"))).toEqual(["ab1.x", "ab1.x.y"]);
    expect(() => store.find("ab")).toThrow(/More than one id/);
    expect(store.find("%")).toBeUndefined();

    store.delete("ab1");
    expect(store.find("ab").id).toBe("ab2");
    expect(store.journal(tally, "ab1.x.y")).toBeUndefined();
  });

  it("orders records across journals, and lists by a summary's fields", async () => {
    const store = await open();
    const latest = { kind: "latest", version: 1, summarize: (_, record) => record };
    const parent = store.create(latest, { id: "a", records: [{ colour: "red" }] });
    const child = store.create(latest, { parentId: "a", records: [{}] });
    const orders = [parent.append({ colour: "blue" }).order, child.append({}).order];
    store.create(latest, { id: "b", records: [{ colour: "red" }] });
    expect(orders[0]).toBeLessThan(orders[1]);
    expect([...parent.read(1), ...child.read(1)].map(({ order }) => order)).toEqual(orders);
    expect(store.latestOrder("a")).toBe(orders[1]);
    expect(store.list(latest, { having: { colour: "red" } }).map(({ id }) => id)).toEqual(["b"]);
  });

  it("holds a message until a record consumes it", async () => {
    const store = await open();
    const journal = store.create(tally, { records: [{ add: 1 }] });
    store.send(journal.id, { type: "first" });
    store.send(journal.id, { type: "second" });
    journal.append({ add: 1 }, { consumes: store.inbox(journal.id)[0].id });
    expect(store.inbox(journal.id).map(({ body }) => body)).toEqual([{ type: "second" }]);
  });
});

describe("formats", () => {
  it("upgrades older records and refuses newer ones", async () => {
    const store = await open();
    const { id } = store.create(tally, { records: [{ add: 1 }] });
    const next = { ...tally, version: 2, upgrade: ({ add }) => ({ add, unit: "none" }) };
    store.journal(next, id).append({ add: 2, unit: "kg" });
    expect(recordsOf(store.journal(next, id)).map(({ unit }) => unit)).toEqual(["none", "kg"]);
    expect(() => recordsOf(store.journal(tally, id))).toThrow(/Record 2 .* newer Attractor/);
  });

  it.each([
    ["newer_format", (path) => new Libsql(path).exec("PRAGMA user_version = 99")],
    ["damaged", (path) => writeFileSync(path, "not a database ".repeat(100))],
  ])("refuses a database that is %s and leaves it untouched", async (code, prepare) => {
    const home = mkdtempSync(join(tmpdir(), "store-"));
    const path = join(home, "attractor.db");
    prepare(path);
    const before = readFileSync(path);
    await expect(Store.open(home)).rejects.toMatchObject({ code, message: expect.stringContaining(path) });
    expect(readFileSync(path)).toEqual(before);
  });

  it("explains a home that cannot be created", async () => {
    const file = join(mkdtempSync(join(tmpdir(), "store-")), "file");
    writeFileSync(file, "");
    await expect(Store.open(join(file, "home"))).rejects.toMatchObject({ code: "unwritable" });
  });

  it("keeps the home and the database private", async () => {
    const { home } = await open();
    expect(statSync(home).mode & 0o077).toBe(0);
    expect(statSync(join(home, "attractor.db")).mode & 0o077).toBe(0);
  });
});

describe("ownership", () => {
  it("has one owner for a journal and all below it", async () => {
    const store = await open();
    store.create(tally, { id: "run", records: [{ add: 1 }] });
    store.create(tally, { id: "session", parentId: "run", records: [{ add: 1 }] });
    const claim = store.claim("run");
    expect(store.isClaimed("session")).toBe(true);
    expect(() => store.claim("session")).toThrow(/in use/);
    expect(() => store.delete("run")).toThrow(/in use/);
    claim.release();
    expect(store.isClaimed("run")).toBe(false);
    store.claim("session").release();
  });

  it("frees a claim when its holder is killed", async () => {
    const store = await open();
    const hold = `const lock = new (require("libsql"))(process.argv[1]); lock.exec("BEGIN EXCLUSIVE");
      console.log("held"); setInterval(() => lock.open, 1000)`;
    const holder = spawn(process.execPath, ["-e", hold, join(store.home, "locks", "run")], {
      cwd: fileURLToPath(new URL(".", import.meta.url)),
    });
    onTestFinished(() => holder.kill("SIGKILL"));
    await once(holder.stdout, "data");
    expect(() => store.claim("run")).toThrow(/in use/);
    holder.kill("SIGKILL");
    await once(holder, "exit");
    store.claim("run");
    expect(store.isClaimed("run")).toBe(true);
  });
});

describe("what is deleted", () => {
  const holders = ({ home }, text) =>
    ["attractor.db", "attractor.db-wal"].filter(
      (name) => existsSync(join(home, name)) && readFileSync(join(home, name)).includes(text),
    );

  it("is in neither the database nor its log, while another process has them open", async () => {
    const store = await open();
    await open(store.home);
    const journal = store.create(tally, { records: [{ add: 1, text: "private-text".repeat(2000) }] });
    store.send(journal.id, "private-text");
    journal.append({ add: 1, text: "private-text" }, { consumes: store.inbox(journal.id)[0].id });
    expect(holders(store, "private-text")).not.toEqual([]);
    store.delete(journal.id);
    expect(holders(store, "private-text")).toEqual([]);
  });

  it("leaves no copy that an earlier release made, and the others keep their order", async () => {
    const store = await open();
    const watcher = await open(store.home);
    const [gone, kept] = ["gone", "kept"].map((id) => store.create(tally, { id, records: [{ add: 0 }] }));
    const earlier = new Libsql(join(store.home, "attractor.db"));
    earlier.exec("PRAGMA secure_delete = OFF");
    earlier.exec(
      `INSERT INTO inbox (journal_id, data) VALUES ('gone', '${"private-text".repeat(9000)}'); DELETE FROM inbox`,
    );
    earlier.close();
    for (const journal of [gone, kept, gone, kept]) journal.append({ add: 1 });
    const entries = [...kept.read()];
    store.delete("gone");
    store.close();
    expect(holders(watcher, "private-text")).toEqual([]);
    expect([...watcher.journal(tally, "kept").read()]).toEqual(entries);
  });
});
