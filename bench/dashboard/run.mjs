// Watches a long simulated run in Chromium, and then opens it afresh.
// Usage: pnpm bench dashboard [stages]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchChromium } from "../../apps/web/test/chromium.mjs";
import { serve } from "../../apps/web/test/serve.mjs";

const [STAGES = 900] = process.argv.slice(2).map(Number);
const dot = `digraph { start -> ${Array.from({ length: STAGES }, (_, n) => `s${n} -> `).join("")} exit }`;

function recordLongTasks() {
  window.longTasks = [];
  const observer = new PerformanceObserver((list) => window.longTasks.push(...list.getEntries()));
  observer.observe({ type: "longtask" });
}

async function measure(what, page, open) {
  const begun = performance.now();
  await open();
  await page.locator('[data-node="exit"][data-status="success"]').waitFor({ timeout: 600_000 });
  const seconds = (performance.now() - begun) / 1000;
  const longest = await page.evaluate(() => Math.max(0, ...window.longTasks.map(({ duration }) => duration)));
  const stall = longest > 0 ? `${longest} ms` : "under 50 ms";
  console.log(`${what}: its end was shown after ${seconds.toFixed(1)} s; the page's longest task took ${stall}`);
}

const browser = await launchChromium();
const cwd = mkdtempSync(join(tmpdir(), "attractor-bench-"));
const server = await serve({ cwd, env: { PATH: process.env.PATH, HOME: cwd } });
try {
  const page = await browser.newPage();
  await page.addInitScript(recordLongTasks);
  await page.goto(server.loginUrl);
  const { id } = await server.request("/pipelines", { dot, simulate: true });
  await measure(`A run of ${STAGES} stages, as it ran`, page, () => page.goto(`${server.url}/#/runs/${id}`));
  await measure("The same run, opened afresh", page, () => page.reload());
} finally {
  await Promise.all([browser.close(), server.kill()]);
  rmSync(cwd, { recursive: true, force: true });
}
