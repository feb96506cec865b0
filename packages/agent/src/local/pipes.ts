import { spawnSync } from "node:child_process";
import { constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The two ends of a pipe. */
interface Pipe {
  reader: Socket;
  writer: Socket;
}

const BATCH = 16;
const spare: { read: number; write: number }[] = [];
let supported = process.platform === "linux";

/**
 * A real pipe, or undefined if Node's own will have to do. Node connects children with sockets, and on Linux
 * `echo x >/dev/stderr` fails on a socket. Node has no pipe(2), so these are FIFOs that have lost their names.
 */
export function takePipe(): Pipe | undefined {
  if (supported && spare.length === 0) supported = refill();
  const ends = spare.pop();
  if (!ends) return undefined;
  return {
    reader: new Socket({ fd: ends.read, readable: true, writable: false }),
    writer: new Socket({ fd: ends.write, readable: false, writable: true }),
  };
}

function refill(): boolean {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "attractor-pipes-"));
    const paths = Array.from({ length: BATCH }, (_, index) => `${folder}/${index}`);
    spawnSync("mkfifo", paths, { stdio: "ignore" });
    for (const path of paths) {
      const read = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      spare.push({ read, write: openSync(path, constants.O_WRONLY) });
    }
    return true;
  } catch {
    return false;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
