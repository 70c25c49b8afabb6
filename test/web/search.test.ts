import { expect, test } from "bun:test";
import { join } from "node:path";
import { applyFilters, requestOf } from "../../plugins/web/search/filters.ts";
import { Workspace } from "../support/workspace.ts";
import { fakeWeb, typed } from "./fake-web.ts";

const GEMINI = "/gemini/v1beta/models/gemini-flash-latest:generateContent";

function exaMcp(body) {
  if (body?.id === undefined) return new Response(null, { status: body ? 202 : 405 });
  const text = ["a", "b"]
    .map((site) => `Title: On ${site}\nURL: https://${site}.example/\nText: About ${site}`)
    .join("\n\n");
  const hello = {
    protocolVersion: body.params.protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "exa", version: "1" },
  };
  return {
    jsonrpc: "2.0",
    id: body.id,
    result: body.method === "initialize" ? hello : { content: [{ type: "text", text }] },
  };
}

test("Exa gets the filters and the key, and includeContent reads the hits", async () => {
  using w = new Workspace();
  const hit = () => ({
    url: `${web.url}/hit`,
    title: "A hit",
    publishedDate: "2026-01-02T00:00:00Z",
    highlights: ["the gist"],
  });
  const web = fakeWeb(
    w,
    { "/exa/search": () => ({ results: [hit()] }), "/hit": typed("text/plain", "WHOLE PAGE") },
    { exaApiKey: "from-file" },
  );
  w.env.EXA_API_KEY = "from-environment";
  const result = await w.tool("web_search", {
    query: "q",
    numResults: 99,
    recencyFilter: "week",
    domainFilter: ["-https://Spam.example/"],
    includeContent: true,
  });
  expect(result).toMatch(/1\. A hit \(2026-01-02\)\n.*\/hit\nthe gist.*WHOLE PAGE/s);
  expect(web.requests[0]).toMatchObject({
    headers: { "x-api-key": "from-environment" },
    body: { query: "q", numResults: 20, excludeDomains: ["spam.example"], startPublishedDate: expect.any(String) },
  });
});

test("without a key Exa is asked over MCP, and the domain filter is applied here", async () => {
  using w = new Workspace();
  const { requests } = fakeWeb(w, { "/exaMcp": exaMcp });
  const result = await w.tool("web_search", { query: "q", domainFilter: ["-b.example"] });
  expect(result).toContain("1. On a\nhttps://a.example/\nAbout a");
  expect(result).not.toContain("On b");
  expect(requests.findLast(({ body }) => body).body.params).toMatchObject({
    name: "web_search_exa",
    arguments: { query: "q -site:b.example", objective: "q", numResults: 5 },
  });
});

test("auto moves on to the next provider for each query that fails", async () => {
  using w = new Workspace();
  const grounded = {
    content: { parts: [{ text: "GEMINI SAYS" }] },
    groundingMetadata: { groundingChunks: [{ web: { uri: "https://g.example/", title: "g" } }] },
  };
  const routes = {
    "/perplexity/search": ({ query }) =>
      query === "one"
        ? { results: [{ url: "https://p.example/", snippet: "PERPLEXITY SAYS" }] }
        : new Response("", { status: 500 }),
    [GEMINI]: () => ({ candidates: [grounded] }),
  };
  fakeWeb(w, routes, { perplexityApiKey: "p", geminiApiKey: "!echo g" });
  expect(await w.tool("web_search", { queries: ["one", "two"] })).toMatch(
    /one.*PERPLEXITY SAYS.*two.*GEMINI SAYS.*https:\/\/g\.example/s,
  );
});

test("a chosen provider is not left for another, and its key stays out of the session", async () => {
  using w = new Workspace();
  const key = "pplx-0123456789abcdefghij";
  const { requests } = fakeWeb(
    w,
    { "/perplexity/search": () => new Response(`bad key ${key}`, { status: 401 }) },
    { provider: "Perplexity", perplexityApiKey: key },
  );
  expect(await w.tool("web_search", { query: "q" })).toMatch(/perplexity: HTTP 401 \(check its key\)/);
  expect([requests.length, w.text(w.sessionFiles()[0]).includes(key)]).toEqual([1, false]);
});

test("a broken configuration is named", async () => {
  using w = new Workspace();
  fakeWeb(w, {}, { provider: "bing" });
  expect(await w.tool("web_search", { query: "q" })).toContain(`${join(w.home, ".atomic/web-search.json")}: provider`);
});

const source = (title: string) => ({
  web: { uri: `https://google.example/grounding-api-redirect/${title.length}`, title },
});
const passage = (text: string, index: number) => ({ segment: { text }, groundingChunkIndices: [index] });

test("Gemini's sources are filtered by domain, with what it drew from them, and an unchecked date is named", async () => {
  using w = new Workspace();
  const grounded = {
    content: { parts: [{ text: "GOOD FACT. SPAM FACT." }] },
    groundingMetadata: {
      groundingChunks: [source("docs.good.example"), source("spam.example")],
      groundingSupports: [passage("GOOD FACT.", 0), passage("SPAM FACT.", 1)],
    },
  };
  fakeWeb(w, { [GEMINI]: () => ({ candidates: [grounded] }) }, { provider: "gemini", geminiApiKey: "g" });
  const result = await w.tool("web_search", { query: "q", domainFilter: ["good.example"], recencyFilter: "day" });
  expect(result).toMatch(/recencyFilter could not be fully applied.*1\. docs\.good\.example\n.*\nGOOD FACT/s);
  expect(result).not.toMatch(/spam|domainFilter/i);
});

const TODAY = new Date().toISOString();

test.each([
  [{ domainFilter: ["a.example/docs"] }, { url: "https://www.a.example/Docs/x" }, "kept"],
  [{ domainFilter: ["a.example/docs"] }, { url: "https://a.example/docs-old" }, "dropped"],
  [{ domainFilter: ["a.example/docs/*"] }, { url: "https://a.example/docs/x" }, "kept"],
  [{ domainFilter: ["-a.example/*"] }, { url: "https://a.example/docs/x" }, "dropped"],
  [{ domainFilter: ["a.example"] }, { url: "https://not-a.example/a.example" }, "dropped"],
  [{ domainFilter: ["www.a.example"] }, { url: "https://r.example/", site: "a.example" }, "kept"],
  [{ domainFilter: ["-a.example"] }, { url: "https://a.example./" }, "dropped"],
  [{ domainFilter: ["-bücher.example"] }, { url: "https://xn--bcher-kva.example/" }, "dropped"],
  [{ domainFilter: [".edu", "-b.edu"] }, { url: "https://a.edu/" }, "kept"],
  [{ domainFilter: ["a.example/docs"] }, { url: "https://r.example/", site: "a.example" }, "domainFilter"],
  [{ domainFilter: ["-a.example"] }, { url: "https://r.example/", site: "" }, "domainFilter"],
  [{ recencyFilter: "year" }, { url: "https://a.example/", date: "2001-01-01" }, "dropped"],
  [{ recencyFilter: "day" }, { url: "https://a.example/", date: TODAY }, "kept"],
  [{ recencyFilter: "day" }, { url: "https://a.example/", date: "N/A" }, "recencyFilter"],
])("with %j, %j is %s", (input, hit, expected) => {
  const { hits, notes } = applyFilters({ hits: [hit] }, requestOf("q", input));
  expect(notes[0]?.split(" ")[0] ?? (hits.length > 0 ? "kept" : "dropped")).toBe(expected);
});

test("an answer that names no source is marked as unfiltered", () => {
  const request = requestOf("q", { domainFilter: ["a.example"], recencyFilter: "day" });
  expect(applyFilters({ answer: "prose", hits: [] }, request).notes).toHaveLength(2);
});

test.each(["site:a.example", "a.example,b.example", "docs.*.example"])("the filter %s is refused", (filter) => {
  expect(() => requestOf("q", { domainFilter: [filter] })).toThrow(`"${filter}" in domainFilter is not a domain`);
});

test("includeContent does not read a hit whose host a rule denies", async () => {
  using w = new Workspace({ settings: { permissions: { deny: ["WebFetch(domain:127.0.0.1)"] } } });
  const results = () => ({ results: [{ url: `${web.url}/hit`, title: "A hit" }] });
  const web = fakeWeb(w, { "/exa/search": results }, { exaApiKey: "from-file" });
  expect(await w.tool("web_search", { query: "q", includeContent: true })).toContain("denies this");
  expect(web.requests.map(({ path }) => path)).toEqual(["/exa/search"]);
});
