import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

function pack(name, files) {
  const folder = mkdtempSync(join(tmpdir(), "package-"));
  mkdirSync(join(folder, "package"));
  const all = { ...files, "package.json": JSON.stringify({ name, version: "1.0.0" }) };
  for (const [file, text] of Object.entries(all)) writeFileSync(join(folder, "package", file), text);
  const tarball = execFileSync("tar", ["-czf", "-", "-C", folder, "package"]);
  rmSync(folder, { recursive: true });
  return tarball;
}

/** An npm registry on loopback, with version 1.0.0 of each package. `packages` holds each one's files, by its name. */
export async function startRegistry(packages) {
  const replies = new Map();
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(replies.has(request.url) ? 200 : 404).end(replies.get(request.url));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  for (const [name, files] of Object.entries(packages)) {
    const tarball = pack(name, files);
    const path = `/${name}/-/${name}-1.0.0.tgz`;
    const dist = { tarball: url + path, integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}` };
    const versions = { "1.0.0": { name, version: "1.0.0", dist } };
    replies.set(path, tarball).set(`/${name}`, JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions }));
  }
  return { url, requests, close: () => void server.close().closeAllConnections() };
}
