import { expect, test } from "bun:test";
import { parseHTML } from "linkedom";
import { renderSessionHtml } from "../../src/runtime/session/export/document.ts";
import { renderSessionMarkdown } from "../../src/runtime/session/export/markdown.ts";
import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import { NO_SECRETS } from "../support/secrets.ts";
import { hostileSession } from "./hostile-session.ts";
import { assistant, fixture } from "./support.ts";

const pageOf = (session: SessionManager) => parseHTML(renderSessionHtml(session, NO_SECRETS)).document;

test("the page holds every branch, shows the active one, and folds tool output", () => {
  const page = pageOf(SessionManager.open(fixture("pi/session.jsonl")));
  const texts = (selector: string) => [...page.querySelectorAll(selector)].map(({ textContent }) => textContent.trim());
  expect(texts("article.user[hidden] .plain")).toEqual(["Try approach A"]);
  expect(texts("article.user:not([hidden]) .plain")).toContain("Try approach B instead");
  expect(texts(".diff span")).toEqual(["hello world", "hello there"]);
  expect(texts("details.failed > summary")).toContain("read missing.txt");
  expect(texts("details:not([open]) pre")).toContain("hello world");
  expect([texts("h1"), texts("article mark"), texts("dd")]).toEqual([
    ["Greeting demo"],
    ["checkpoint"],
    expect.arrayContaining(["$0.0103"]),
  ]);
});

test("no text of a session becomes an element, a handler or an address to fetch", () => {
  const page = pageOf(hostileSession("http://127.0.0.1:1"));
  const values = (name: string) => [...page.querySelectorAll(`[${name}]`)].map((element) => element.getAttribute(name));
  expect(page.querySelectorAll("script, style, iframe, svg, link, base")).toHaveLength(2);
  expect(
    [...page.querySelectorAll("*")]
      .flatMap((element) => element.getAttributeNames())
      .filter((name) => /^on|^style$/.test(name)),
  ).toEqual([]);
  expect(values("src").filter((address) => !address.startsWith("data:image/png;base64,"))).toEqual([]);
  expect(values("href").filter((address) => !/^(#post-|http:)/.test(address))).toEqual([]);
});

test("Markdown holds the active branch alone", () => {
  const markdown = renderSessionMarkdown(SessionManager.open(fixture("pi/session.jsonl")), NO_SECRETS);
  expect(markdown).toContain("> Try approach B instead");
  expect(markdown).toContain("```diff\n-1 hello world\n+1 hello there\n```");
  expect(markdown).not.toContain("Approach A done");
});

test("a model with no known price is not shown as free", () => {
  const session = SessionManager.inMemory();
  const answer = assistant("hello");
  session.appendMessage({ ...answer, usage: { ...answer.usage, cost: { total: 0, unknown: true } } });
  expect(renderSessionMarkdown(session, NO_SECRETS)).toContain("- Cost: unknown\n");
});
