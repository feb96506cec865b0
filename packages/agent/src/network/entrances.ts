import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer, type ListenOptions, Server, type Socket } from "node:net";
import { join } from "node:path";

/** How a sandbox's commands can be given a way to the proxy. */
export type Route =
  /** They share a network namespace, which the words `enter` run a program in. */
  | { readonly kind: "namespace"; readonly enter: string[] }
  /** They have a network that we cannot enter, but see `folder`, and can run `node`. */
  | { readonly kind: "relay"; readonly folder: string; readonly node: string }
  /** They have this machine's network, and a policy keeps them to its loopback. */
  | { readonly kind: "host" };

/** Serves a connection to a forwarded port, or to the proxy itself, whose port is given as 0. */
type Serve = (client: Socket, port: number) => void;

/** Where one command finds the proxy. */
export interface Opened {
  readonly proxyPort: number;
  /** What to put before the command, inside the sandbox. */
  readonly relay: string[];
}

const PROXY = 0;

/**
 * Listens on some ports, hands the listeners to its parent and ends. A socket stays in the namespace in which it was
 * made, so from then on the proxy accepts the sandbox's connections itself, with no process in between.
 */
const HAND_OVER = `
let left = process.argv.length - 1;
const done = () => --left || process.exit();
process.on("message", done);
for (const port of process.argv.slice(1).map(Number)) {
  const server = require("net").createServer().on("error", done);
  server.listen(port, () => process.send(port, server));
}`;

/** Joins ports to Unix sockets for as long as a command runs. A port that is taken stays with its owner. */
const RELAY = `
const net = require("net");
const [sockets, program, ...args] = process.argv.slice(1);
const listen = ([port, path]) => new Promise((ready) => {
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const proxy = net.connect({ path, allowHalfOpen: true });
    client.on("error", () => proxy.destroy()).pipe(proxy).on("error", () => client.destroy()).pipe(client);
  });
  server.on("error", ready).listen(Number(port), ready);
});
process.on("SIGTERM", () => {});
Promise.all(Object.entries(JSON.parse(sockets)).map(listen)).then(() => {
  require("child_process").spawn(program, args, { stdio: "inherit" })
    .on("exit", (code, signal) => process.exit(code ?? 128 + require("os").constants.signals[signal]));
});`;

/** The listeners through which one sandbox reaches the proxy. They are made when they are first needed. */
export class Entrance {
  readonly #route: Route;
  readonly #serve: Serve;
  readonly #servers = new Map<number, Server>();
  #opening: Promise<unknown> = Promise.resolve();

  constructor(route: Route, serve: Serve) {
    this.#route = route;
    this.#serve = serve;
  }

  /** Opens the proxy's port, and the `forwarded` ports of the sandbox's loopback that nothing there has taken. */
  open(forwarded: number[]): Promise<Opened> {
    const inTurn = (): Promise<Opened> => this.#open(forwarded);
    const opened = this.#opening.then(inTurn, inTurn);
    this.#opening = opened;
    return opened;
  }

  /** Whether commands find the host's port on their own loopback. */
  forwards(port: number): boolean {
    return this.#route.kind === "host" || this.#servers.has(port);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#opening]);
    for (const server of this.#servers.values()) server.close();
  }

  async #open(forwarded: number[]): Promise<Opened> {
    const route = this.#route;
    const ports = route.kind === "host" ? [PROXY] : [PROXY, ...forwarded];
    const missing = ports.filter((port) => !this.#servers.has(port));
    if (route.kind === "relay") return this.#openRelay(route, ports, missing);
    if (missing.length > 0 && route.kind === "host") await this.#listen(PROXY, { host: "127.0.0.1", port: 0 });
    if (missing.length > 0 && route.kind === "namespace") await this.#listenInside(route.enter, missing);
    const address = this.#servers.get(PROXY)?.address();
    if (!address || typeof address === "string") throw new Error("it could not listen in the sandbox's network");
    return { proxyPort: address.port, relay: [] };
  }

  async #listenInside([program = "", ...enter]: string[], ports: number[]): Promise<void> {
    const helper = spawn(program, [...enter, process.execPath, "-e", HAND_OVER, ...ports.map(String)], {
      cwd: "/",
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      detached: true,
      timeout: 60_000,
    });
    helper.on("message", (port, server) => {
      if (server instanceof Server) this.#keep(Number(port), server);
      helper.send("taken", () => undefined);
    });
    // Until it has gone, it could accept a connection that is meant for us.
    await once(helper, "exit");
  }

  async #openRelay({ folder, node }: Route & { kind: "relay" }, ports: number[], missing: number[]): Promise<Opened> {
    const socketOf = (port: number): string => join(folder, `port-${port}`);
    for (const port of missing) {
      await this.#listen(port, { path: socketOf(port) });
      // A container's user may not be ours.
      chmodSync(socketOf(port), 0o666);
    }
    // Commands in one container each have a relay. These ports lie above most servers' and below the kernel's own.
    const proxyPort = randomInt(28_000, 32_768);
    const sockets = Object.fromEntries(ports.map((port) => [port || proxyPort, socketOf(port)]));
    const relay = [node, "-e", RELAY, JSON.stringify(sockets)];
    const ifNodeIsThere = `command -v "$1" >/dev/null || shift ${relay.length}; exec "$@"`;
    return { proxyPort, relay: ["/bin/sh", "-c", ifNodeIsThere, "sh", ...relay] };
  }

  async #listen(port: number, place: ListenOptions): Promise<void> {
    const server = createServer().listen(place);
    await once(server, "listening");
    this.#keep(port, server);
  }

  #keep(port: number, server: Server): void {
    this.#servers.set(port, server);
    // When it cannot accept, for want of file descriptors, the client finds its connection closed.
    server.on("error", () => undefined).on("connection", (client) => this.#serve(client, port));
    server.unref();
  }
}
