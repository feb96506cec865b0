// `pnpm screenshot`: remakes the README's picture of the dashboard.
import { fileURLToPath } from "node:url";
import { launchChromium } from "../test/chromium.mjs";
import { PIPELINE, startShowcase } from "./showcase.mjs";

const browser = await launchChromium();
const { server, close } = await startShowcase();
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 720 } });
  await page.goto(server.loginUrl);
  const { id } = await server.request("/pipelines", { dot: PIPELINE });
  await page.goto(`${server.url}/#/runs/${id}`);
  await page.getByRole("button", { name: /Succeeded grep/ }).waitFor({ timeout: 120_000 });
  await page.getByRole("button", { name: "style, Succeeded" }).waitFor();
  const path = fileURLToPath(new URL("../../../docs/dashboard.png", import.meta.url));
  await page.screenshot({ path, fullPage: true, animations: "disabled" });
} finally {
  await Promise.all([browser.close(), close()]);
}
