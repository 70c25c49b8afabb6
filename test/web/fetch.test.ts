import { expect, test } from "bun:test";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { youTubeVideoOf } from "../../plugins/web/fetch/video.ts";
import { toolResults } from "../support/tool-results.ts";
import { call, Workspace } from "../support/workspace.ts";
import { fakeWeb, typed } from "./fake-web.ts";

const ARTICLE = `<!doctype html><html><head><title>Guide</title><script>track()</script></head><body><nav>MENU</nav><article>
<p>${"Words of the guide. ".repeat(30)} Set max_tokens, not <code>a\\_b</code>. See <a href="/next">the next page</a>.</p>
<pre><code class="language-ts">const a = 1;</code></pre>
<table><tr><th>Key</th><th>Use</th></tr><tr><td>x</td><td>y</td></tr></table></article></body></html>`;

const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 38>>stream
BT /F 12 Tf 10 50 Td (PDF WORDS) Tj ET
endstream endobj
trailer<</Root 1 0 R>>`;

test("pages, PDFs and data are read in one batch, where a failure costs only itself", async () => {
  using w = new Workspace();
  const routes = {
    "/page": typed("text/html", ARTICLE),
    "/paper": typed("application/octet-stream", PDF),
    "/memo": typed("application/rtf", "{\\rtf1 RTF \\b WORDS}"),
    "/data": typed("application/json", '{"a": "<b>"}'),
    "/a.ts": typed("video/mp2t", "export {};"),
    "/latin": typed("text/html", Buffer.from('<meta charset="iso-8859-1"><title>Menu</title><p>caf\xe9</p>', "latin1")),
    "/deep": typed(
      "text/html",
      `<style>p {}</style>${"<div>".repeat(100_000)}deep &amp; plain 10<sup>6</sup> <s>20</s>15`,
    ),
    "/sale": typed("text/html", '<p>Now <span style="text-decoration: line-through">40</span>35</p>'),
    "/blob": typed("application/zip", new Uint8Array(9)),
  };
  const { url } = fakeWeb(w, routes);
  const result = await w.tool("fetch_content", { urls: [...Object.keys(routes), "/absent"].map((path) => url + path) });
  for (const part of [
    "# Guide",
    "max_tokens, not `a\\_b`",
    `[the next page](${url}/next)`,
    "```ts\nconst a = 1;",
    "| x | y |",
    "PDF WORDS",
    "RTF WORDS",
    "export {};",
    '{"a": "<b>"}',
    "---\n# Menu\n\ncafé",
    "---\ndeep & plain 10^(6) ~~20~~15",
    "~~40~~",
    "of application/zip",
    "HTTP 404",
  ]) {
    expect(result).toContain(part);
  }
  expect(result).not.toMatch(/MENU|track\(\)/);
});

test("loopback is refused by default, for read as for fetch_content", async () => {
  using w = new Workspace();
  const { url, requests } = fakeWeb(w, { "/": typed("text/plain", "inside") });
  delete w.env.ATOMIC_ALLOW_PRIVATE_URL_READS;
  await w.run(["-p", "go"], [call("fetch_content", { url }), call("read", { path: url })]);
  expect(toolResults(w.model.last)).toEqual([expect.stringContaining("loopback"), expect.stringContaining("loopback")]);
  expect(requests).toEqual([]);
});

test("read opens a URL as Markdown, or as it is with :raw", async () => {
  using w = new Workspace();
  const { url } = fakeWeb(w, { "/": typed("text/html", ARTICLE), "/paper": typed("application/pdf", PDF) });
  await w.run(
    ["-p", "go"],
    [url, `${url}/:raw`, `${url}/paper`].map((path) => call("read", { path })),
  );
  expect(toolResults(w.model.last)).toEqual(["# Guide", "<nav>MENU</nav>", "PDF WORDS"].map(expect.stringContaining));
});

test("the rest of a long page is fetched once, and can be read after a resume", async () => {
  using w = new Workspace();
  const { url, requests } = fakeWeb(w, {
    "/long": typed("text/plain", `${"a".repeat(45_000)}THE END`),
    "/short": typed("text/plain", "SHORT"),
  });
  const first = await w.tool("fetch_content", { urls: [`${url}/long`, `${url}/short`] });
  expect(first).toContain("SHORT");
  expect(first).not.toContain("THE END");
  await w.run(
    ["-c", "-p", "more"],
    [call("get_search_content", JSON.parse(/get_search_content (\{.*\})/.exec(first)[1]))],
  );
  const shown = (text) => /---\n(a+)/.exec(text)[1].length;
  expect([shown(first) + shown(w.model.last.result), w.model.last.result.endsWith("THE END"), requests.length]).toEqual(
    [45_000, true, 2],
  );
});

test("a video is watched by Gemini, and needs its key", async () => {
  using w = new Workspace();
  const answer = () => ({ candidates: [{ content: { parts: [{ text: "A CAT" }] } }] });
  const { url, requests } = fakeWeb(w, {
    "/clip": typed("video/mp4", "\0frames"),
    "/gemini/v1beta/models/gemini-flash-latest:generateContent": answer,
  });
  const args = { urls: [`${url}/clip`], prompt: "Who?" };
  expect(await w.tool("fetch_content", args)).toContain("GEMINI_API_KEY");
  w.env.GEMINI_API_KEY = "key";
  expect(await w.tool("fetch_content", args)).toContain("A CAT");
  expect(requests.at(-1).body.contents[0].parts).toEqual([
    { inlineData: { mimeType: "video/mp4", data: btoa("\0frames") } },
    { text: "Who?" },
  ]);
});

test("a video file is sent inside the request, or if large is uploaded and then deleted", async () => {
  using w = new Workspace();
  const file = { name: "files/1", uri: "uri-1" };
  const { url, requests } = fakeWeb(
    w,
    {
      "/gemini/upload/v1beta/files": () => new Response("", { headers: { "x-goog-upload-url": `${url}/slot` } }),
      "/slot": () => ({ file: { ...file, state: "PROCESSING" } }),
      "/gemini/v1beta/files/1": () => ({ ...file, state: "ACTIVE" }),
      "*": ({ contents }) => ({
        candidates: [{ content: { parts: [{ text: JSON.stringify(contents[0].parts[0]) }] } }],
      }),
    },
    { geminiApiKey: "key" },
  );
  w.write("small.MP4", "frames");
  const large = w.write("large one.webm", new Uint8Array(11 * 1024 ** 2));
  const result = await w.tool("fetch_content", { urls: ["small.MP4", Bun.pathToFileURL(large).href] });
  expect(result).toContain(`{"inlineData":{"mimeType":"video/mp4","data":"${btoa("frames")}"}}`);
  expect(result).toContain('{"fileData":{"fileUri":"uri-1","mimeType":"video/webm"}}');
  expect(requests.find(({ path }) => path === "/slot").headers["content-length"]).toBe(`${11 * 1024 ** 2}`);
  expect(requests.filter(({ path }) => path.endsWith("files/1")).map(({ method }) => method)).toEqual([
    "GET",
    "DELETE",
  ]);
});

test("no other file leaves as a video, and none does from a session that cannot read", async () => {
  using w = new Workspace();
  const { requests } = fakeWeb(w, {}, { geminiApiKey: "key" });
  symlinkSync(w.write("notes.txt", "PRIVATE"), join(w.project, "link.mp4"));
  expect(await w.tool("fetch_content", { urls: ["link.mp4", "notes.txt", "absent.mp4"] })).toMatch(
    /not a video file.*not an http.*does not exist/s,
  );
  w.write("clip.mp4", "frames");
  await w.run(["--tools", "fetch_content", "-p", "go"], [call("fetch_content", { urls: ["clip.mp4"] })]);
  expect([w.model.last.result, requests]).toEqual([expect.stringContaining("not an http"), []]);
});

test("a GitHub repository is cloned, at a branch with a slash too, and nothing is left behind", async () => {
  using w = new Workspace();
  const git = (...args) =>
    Bun.spawnSync(["git", "-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd: w.project, env: w.env });
  git("init");
  w.write("README.md", "ABOUT IT");
  symlinkSync(w.write("../private.txt", "PRIVATE"), join(w.project, "link"));
  git("add", ".");
  git("commit", "-m", "one");
  git("switch", "-c", "fix/it");
  w.write("src/a b.ts", "FIXED");
  git("add", ".");
  git("commit", "-m", "two");
  git("switch", "-");
  const { githubUrl } = fakeWeb(w, {
    "/githubApi/repos/o/huge": () => ({ size: 900 * 1024 }),
    "/features/search": typed("text/plain", "A PAGE"),
  });
  w.write(
    join(w.home, ".gitconfig"),
    ["r", "huge"].map((name) => `[url "file://${w.project}"]\ninsteadOf = ${githubUrl}/o/${name}.git\n`).join(""),
  );

  const paths = [
    "o/r",
    "o/r/blob/fix/it/src/a%20b.ts",
    "o/r/blob/fix/it/link",
    "o/r/blob/fix/it/..%2F..%2F..%2Fprivate.txt",
    "features/search",
    "o/huge",
  ];
  const calls = paths.map((path) => call("fetch_content", { urls: [`${githubUrl}/${path}`] }));
  await w.run(["-p", "go"], [...calls, call("fetch_content", { urls: [`${githubUrl}/o/huge`], forceClone: true })]);
  expect(toolResults(w.model.last)).toEqual(
    [
      /cloned at.*README\.md.*ABOUT IT/s,
      /FIXED/,
      /private\.txt/,
      /It has no/,
      /A PAGE/,
      /900 MB.*forceClone/,
      /ABOUT IT/,
    ].map(expect.stringMatching),
  );
  expect(w.model.last.raw).not.toContain("PRIVATE");
  expect(readdirSync(w.env.TMPDIR).filter((name) => name.includes("clones"))).toEqual([]);
});

test("YouTube's spellings of a video are one video, and its other pages are none", () => {
  const videoOf = (url) => youTubeVideoOf(new URL(url))?.href;
  for (const url of [
    "https://youtu.be/abcdefghijk?t=1",
    "https://m.youtube.com/watch?v=abcdefghijk",
    "https://youtube.com/shorts/abcdefghijk",
  ]) {
    expect(videoOf(url)).toBe("https://www.youtube.com/watch?v=abcdefghijk");
  }
  expect(["https://youtube.com/about", "https://notyoutube.com/watch?v=abcdefghijk"].map(videoOf)).toEqual([
    undefined,
    undefined,
  ]);
});

test.each([
  ["deny", "denies this"],
  ["ask", "fetch that address itself"],
])("a WebFetch %s rule holds for a redirect", async (list, reason) => {
  using w = new Workspace({ settings: { permissions: { [list]: ["WebFetch(domain:localhost)"] } } });
  const closed = fakeWeb(w, { "*": typed("text/plain", "CLOSED") });
  const { url } = fakeWeb(w, {
    "/away": () => Response.redirect(`${closed.url.replace("127.0.0.1", "localhost")}/page`),
    "/near": () => Response.redirect(`${url}/page`),
    "/page": typed("text/plain", "OPEN"),
  });
  const calls = [
    call("fetch_content", { urls: [`${url}/away`] }),
    call("read", { path: `${url}/away` }),
    call("read", { path: `${url}/near` }),
  ];
  await w.run(["-p", "go"], calls);
  const results = w.model.requests.slice(1).map(({ result }) => result);
  expect(results).toEqual([reason, reason, "OPEN"].map((text) => expect.stringContaining(text)));
  expect(closed.requests).toEqual([]);
});
