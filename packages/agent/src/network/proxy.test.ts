import { once } from "node:events";
import { createServer as createHttpServer, request } from "node:http";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { kindOfAddress } from "./addresses.js";
import { DomainProxy } from "./proxy.js";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** A proxy whose every connection, whatever address it means, goes to `server`. Nothing is looked up for real. */
async function proxyTo(server, verdicts, names = {}, env = {}) {
  const serverPort = await listening(server);
  const seen = { resolved: [], dialled: [], failures: [] };
  const proxy = new DomainProxy({
    judge: ({ host }) => verdicts[host] ?? "refused",
    onFailure: (failure) => seen.failures.push(failure),
    env,
    dialer: {
      async resolve(name) {
        seen.resolved.push(name);
        return names[name] ?? ["203.0.113.7"];
      },
      async connect(addresses, port) {
        seen.dialled.push(`${addresses} ${port}`);
        const socket = connect({ host: "127.0.0.1", port: serverPort, allowHalfOpen: true });
        await once(socket, "connect");
        return socket;
      },
    },
  });
  onTestFinished(() => proxy.close());
  const port = await listening(createServer((client) => proxy.accept(client)));
  return {
    proxy,
    ...seen,
    open: () => connect(port, "127.0.0.1"),
    raw: (bytes) => text(connect(port, "127.0.0.1").end(bytes)),
    async send(url, { body, ...options } = {}) {
      const [reply] = await once(request({ host: "127.0.0.1", port, path: url, ...options }).end(body), "response");
      return { status: reply.statusCode, headers: reply.headers, body: await text(reply) };
    },
  };
}

const site = () =>
  createHttpServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    response
      .setHeader("Set-Cookie", ["a=1", "b=2"])
      .end(JSON.stringify({ method, url, headers, body: await text(incoming) }));
  });
const answersAtTheEnd = () =>
  createServer({ allowHalfOpen: true }, (socket) => {
    const chunks = [];
    socket.on("data", (chunk) => chunks.push(chunk)).on("end", () => socket.end(`got ${Buffer.concat(chunks)}`));
  });

describe("the proxy", () => {
  it("passes a request on as it came, under the name that was judged", async () => {
    const { send } = await proxyTo(site(), { "a.test": "allowed" });
    const headers = { Host: "other.test", "Proxy-Authorization": "x", "X-Kept": "1", "Transfer-Encoding": "chunked" };
    const reply = await send("http://a.test:8080/@scope%2fname/../x?q=1", { method: "DELETE", body: "sent", headers });
    const got = JSON.parse(reply.body);
    expect(got).toMatchObject({ method: "DELETE", url: "/@scope%2fname/../x?q=1", body: "sent" });
    expect(got.headers).toMatchObject({ host: "a.test:8080", "x-kept": "1" });
    expect(got.headers).not.toHaveProperty("proxy-authorization");
    expect(reply.headers["set-cookie"]).toEqual(["a=1", "b=2"]);
  });

  it("resolves a name once, connects to what it found, and keeps the connection", async () => {
    const { send, resolved, dialled } = await proxyTo(site(), { "a.test": "allowed" });
    await send("http://a.test/1");
    await send("http://a.test/2");
    expect({ resolved, dialled }).toEqual({ resolved: ["a.test"], dialled: ["203.0.113.7 80"] });
  });

  it("tunnels both ways, with the bytes that came early and an answer that comes after the client's end", async () => {
    const { raw } = await proxyTo(answersAtTheEnd(), { "a.test": "allowed" });
    expect(await raw("CONNECT a.test:443 HTTP/1.1\r\n\r\nearly")).toMatch(/^HTTP\/1.1 200 .*\r\n\r\ngot early$/);
  });

  it("refuses another host by name, without looking it up", async () => {
    const { send, raw, resolved, dialled, failures } = await proxyTo(site(), {});
    expect(await send("http://b.test/")).toMatchObject({ status: 403, body: "The sandbox does not allow b.test.\n" });
    expect(await raw("CONNECT c.test:22 HTTP/1.1\r\n\r\n")).toMatch(
      /^HTTP\/1.1 403 The sandbox does not allow c.test:22/,
    );
    expect(failures.map(({ needs }) => needs)).toEqual(["b.test", "c.test:22"]);
    expect({ resolved, dialled }).toEqual({ resolved: [], dialled: [] });
  });

  it.each([
    ["allowed", ["10.1.2.3"], undefined, "a.test"],
    ["allowed", ["127.0.0.1", "::1"], undefined, "a.test"],
    ["allowed", ["10.1.2.3", "203.0.113.7"], "203.0.113.7 80", undefined],
    ["named", ["10.1.2.3"], "10.1.2.3 80", undefined],
    ["named", ["169.254.169.254"], undefined, "169.254.169.254"],
  ])("for a name that is %s and leads to %j, dials %s and asks for %s", async (verdict, addresses, dials, needs) => {
    const { send, dialled, failures } = await proxyTo(site(), { "a.test": verdict }, { "a.test": addresses });
    expect((await send("http://a.test/")).status).toBe(dials ? 200 : 403);
    expect({ dials: dialled[0], needs: failures[0]?.needs }).toEqual({ dials, needs });
  });

  it("goes through this machine's own proxy, with its password, but for its exceptions", async () => {
    const asked = [];
    const parent = createHttpServer().on("connect", ({ url, headers }, socket) => {
      asked.push(`${url} ${atob(headers["proxy-authorization"].slice("Basic ".length))}`);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      site().emit("connection", socket);
    });
    const env = { HTTP_PROXY: `http://me:p%40ss@127.0.0.1:${await listening(parent)}`, no_proxy: "x.test, .b.test" };
    const verdicts = { "a.test": "allowed", "in.b.test": "allowed", "c.test": "allowed" };
    const { send, dialled } = await proxyTo(site(), verdicts, { "c.test": ["10.0.0.1"] }, env);
    for (const host of ["a.test", "in.b.test"]) expect((await send(`http://${host}/`)).status).toBe(200);
    expect((await send("http://c.test/")).status).toBe(403);
    expect({ asked, dialled }).toEqual({ asked: ["a.test:80 me:p@ss"], dialled: ["203.0.113.7 80"] });
  });

  it("tells a host that cannot be reached from one that is refused", async () => {
    const { send, failures } = await proxyTo(site(), { "a.test": "allowed" }, { "a.test": [] });
    expect((await send("http://a.test/")).status).toBe(502);
    expect(failures).toEqual([{ destination: { host: "a.test", port: 80 }, detail: "it has no address" }]);
  });

  it("ends a tunnel to a host that is allowed no longer", async () => {
    const verdicts = { "a.test": "allowed" };
    const { proxy, open } = await proxyTo(answersAtTheEnd(), verdicts);
    const client = open();
    client.write("CONNECT a.test:443 HTTP/1.1\r\n\r\n");
    await once(client, "data");
    verdicts["a.test"] = "refused";
    proxy.review();
    expect(await text(client)).toBe("");
  });

  it.each([
    "GET / HTTP/1.1\r\nHost: a.test",
    "GET ftp://a.test/ HTTP/1.1\r\nHost: a.test",
    "CONNECT a.test HTTP/1.1",
    "CONNECT b.test%00.a.test:443 HTTP/1.1",
    "\x05\x01\x00",
  ])("answers %j with 400, and goes on serving", async (head) => {
    const { raw, send } = await proxyTo(site(), { "a.test": "allowed" });
    expect(await raw(`${head}\r\n\r\n`)).toMatch(/^HTTP\/1.1 400/);
    expect((await send("http://a.test/")).status).toBe(200);
  });

  it.each([
    "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf",
    "HTTP/1.1 099 Odd\r\n\r\n",
    "nonsense",
    "HTTP/1.1 101 Up\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n",
  ])("does not pass %j off as a whole reply", async (reply) => {
    const broken = createServer((socket) => socket.once("data", () => socket.end(reply)));
    const { send } = await proxyTo(broken, { "a.test": "allowed" });
    await expect(send("http://a.test/")).rejects.toThrow(/aborted|hang up/);
  });
});

it.each(
  Object.entries({
    public: "203.0.113.7 172.32.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::cb00:7107",
    private: "10.0.0.1 172.31.0.1 192.168.1.1 127.0.0.2 0.0.0.0 100.64.0.1 :: ::1 fd12::1 ::ffff:10.0.0.1 2002:a00:1::",
    "link-local": "169.254.169.254 fe80::1%eth0 ::ffff:a9fe:a9fe 64:ff9b::a9fe:a9fe fd00:ec2::254 100.100.100.200",
  }).flatMap(([kind, addresses]) => addresses.split(" ").map((address) => [address, kind])),
)("%s is a %s address", (address, kind) => expect(kindOfAddress(address)).toBe(kind));
