import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findTemporal, startTemporal } from "../../../scripts/temporal-server.mjs";

export default async function setUp({ provide }) {
  const home = mkdtempSync(join(tmpdir(), "attractor-temporal-"));
  const server = await startTemporal(process.env.ATTRACTOR_TEST_TEMPORAL ?? (await findTemporal()), home);
  provide("address", server.address);
  return async () => {
    await server.stop();
    rmSync(home, { recursive: true, force: true });
  };
}
