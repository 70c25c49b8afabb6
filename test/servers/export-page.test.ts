// Needs Chromium on PATH.

import { afterAll, expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { LANGUAGES } from "../../src/render/code/languages.ts";
import { exportHtml } from "../../src/runtime/session/export/export-session.ts";
import { hostileSession } from "../sessions/hostile-session.ts";
import { fixture } from "../sessions/support.ts";
import { NO_SECRETS } from "../support/secrets.ts";
import { Workspace } from "../support/workspace.ts";

const browser = await chromium.launch({
  executablePath: Bun.which("chromium") ?? "chromium",
  args: ["--disable-background-networking"],
});
afterAll(() => browser.close());

async function visit(path: string, options = {}) {
  const page = await browser.newPage(options);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || problems.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  return { page, problems };
}

test("the outline switches branches, search reaches folded text on any branch, and the theme can be turned", async () => {
  using w = new Workspace();
  expect((await w.run(["--export", fixture("pi/session.jsonl"), "out.html"])).code).toBe(0);
  const { page, problems } = await visit(`${w.project}/out.html`, { colorScheme: "dark" });
  const visible = (text: string) => page.locator("main").getByText(text).isVisible();
  expect([await visible("Approach A done"), await visible("Approach B done")]).toEqual([false, true]);

  await page.fill("#search", "successfully WROTE");
  await page.locator("#found", { hasText: "1 found" }).waitFor();
  await page.locator("#outline a:visible").click();
  expect([
    await visible("Successfully wrote"),
    await visible("Approach A done"),
    await visible("Approach B done"),
  ]).toEqual([true, true, false]);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await page.click("#theme");
  expect([dark, await background(), problems]).toEqual(["rgb(22, 24, 29)", "rgb(253, 253, 252)", []]);
});

test("message text runs nothing and fetches nothing, even with the page's policy switched off", async () => {
  using w = new Workspace();
  const { page, problems } = await visit(await exportHtml(hostileSession(w.model.url), NO_SECRETS, w.project), {
    bypassCSP: true,
  });
  await page.click("#fold");
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(problems.filter((problem) => !problem.includes("ERR_INVALID_URL"))).toEqual([]);
  expect(await page.locator("article.user .plain").textContent()).toContain("<script>fetch(");
});

test("code is coloured when it comes into sight, in any language, and stays text", async () => {
  using w = new Workspace();
  const blocks = LANGUAGES.map((language) => `\`\`\`${language}\n<!-- <script>x = "</script>"\n\`\`\``);
  const far = `${"line\n\n".repeat(500)}${blocks.join("\n")}`;
  await w.run(["-p", "--session", "s.jsonl", "one", "two"], [{ text: far }, { text: "```ts\nconst a = 1;\n```" }]);
  await w.run(["--export", "s.jsonl", "out.html"]);
  const { page, problems } = await visit(`${w.project}/out.html`);
  await page.locator("[data-language=xml] .hljs-tag, [data-language=xml] .hljs-comment").first().waitFor();
  const last = page.locator("article").last();
  expect(await last.locator(".hljs-keyword").count()).toBe(0);
  await last.scrollIntoViewIfNeeded();
  expect(await last.locator(".hljs-keyword").textContent()).toBe("const");
  expect([await page.locator("[data-language=xml]").textContent(), problems]).toEqual([
    '<!-- <script>x = "</script>"\n',
    [],
  ]);
});
