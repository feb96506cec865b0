import { describe, expect, it } from "vitest";
import { calls, tool } from "../../../packages/pipeline/test/scratch.js";
import { withBrowser } from "./dashboard.js";

const open = withBrowser();

describe("the pages", () => {
  it("lists runs as they come, a page at a time, and counts those that wait on any page", async () => {
    const { page, request } = await open();
    const rows = page.getByRole("list", { name: "Runs" }).getByRole("listitem");
    await page.getByText("No runs yet").waitFor();
    await request("/pipelines", { dot: "digraph Asking { ask [shape=hexagon] start -> ask -> exit }" });
    await rows.getByText("Needs you").waitFor();

    for (let count = 0; count < 26; count++) {
      await request("/pipelines", { dot: "digraph Quick { start -> exit }", simulate: true });
    }
    await expect.poll(() => rows.getByText("Simulated").count()).toBe(25);
    await page.getByRole("link", { name: "Older" }).click();
    await expect.poll(() => rows.locator("strong").allTextContents()).toEqual(["Quick", "Asking"]);
    await page.getByRole("link", { name: "Needs you 1", exact: true }).click();
    await expect.poll(() => rows.locator("strong").allTextContents()).toEqual(["Asking"]);
  });

  it("takes the token out of the address, and asks for a new one when the server refuses it", async () => {
    const { page, visit, button, kill, restart } = await open();
    await page.getByText("No runs yet").waitFor();
    expect(page.url()).not.toContain("token");
    await visit("runs/nothing");
    await page.getByRole("heading", { name: "Not found" }).waitFor();

    await visit("?filter=fail");
    await kill();
    const { loginUrl } = await restart({ token: "another-token" });
    await page.getByRole("heading", { name: "You are logged out" }).waitFor();
    await page.getByLabel("Login link or token").fill("mistyped");
    await button("Log in").click();
    await page.getByRole("alert").getByText("not this server's token").waitFor();
    await page.getByLabel("Login link or token").fill(loginUrl);
    await button("Log in").click();
    await page.getByText("There are no such runs.").waitFor();
    await page.reload();
    await page.getByText("There are no such runs.").waitFor();
  });

  it("has sound roles, labels and contrast, light on a desktop and dark on a phone", async () => {
    const { page, start, visit, button, barriers } = await open({
      script: [calls("write_file", { file_path: "a.txt", content: `${"wide ".repeat(60)}\n` }), "It is **written**."],
    });
    const id = await start(`${tool("check", "exit 1")} ask [shape=hexagon, prompt="Go on?"]
      start -> write -> check  check -> ask [condition="outcome=fail"]  ask -> exit [label="Yes"]`);
    await button("Yes").waitFor();
    const pages = [
      [`runs/${id}?stage=write`, () => button(/write_file/).click()],
      [`runs/${id}?stage=write&tab=diff&view=edges`, () => page.getByText("a.txt +1").waitFor()],
      [`runs/${id}?stage=check&view=cost`, () => button("Steer").click()],
      ["", () => page.getByRole("listitem").waitFor()],
      [
        "new",
        () =>
          page
            .getByLabel("Pipeline, in DOT")
            .fill("digraph { a -> b }")
            .then(() =>
              button(/^Error/)
                .first()
                .waitFor(),
            ),
      ],
    ];

    for (const [colorScheme, width] of [
      ["light", 1280],
      ["dark", 340],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      for (const [path, ready] of pages) {
        await visit(path);
        await ready();
        expect(await barriers(), `${colorScheme} ${path}`).toEqual([]);
      }
    }

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await background();
    await button(/Change to light/).click();
    await page.reload();
    await button(/^Theme: light/).waitFor();
    expect(await background()).not.toBe(dark);
  });
});
