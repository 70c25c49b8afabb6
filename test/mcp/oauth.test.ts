import { expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { checkIssuer } from "../../plugins/mcp/oauth/flow.ts";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { withBrowser, withServers } from "./servers.ts";

const FIXTURE = readFileSync(join(import.meta.dir, "../fixtures/mcp/mcp-auth-v1.json"), "utf8");

/** An MCP server that is its own authorization server. Each refresh token is good once. */
function protectedServer(w) {
  const state = { generation: 0, expired: false, refreshes: 0, tokenStatus: 200 };
  const routes = {
    "/.well-known/oauth-authorization-server": () => ({
      issuer: origin,
      response_types_supported: ["code"],
      ...Object.fromEntries(
        ["authorization", "token", "registration"].map((name) => [`${name}_endpoint`, `${origin}/${name}`]),
      ),
    }),
    "/registration": async (request) => ({ ...(await request.json()), client_id: "client" }),
    "/authorization": (request) => {
      const query = new URL(request.url).searchParams;
      return Response.redirect(`${query.get("redirect_uri")}?code=code&state=${query.get("state")}`);
    },
    "/token": async (request) => {
      const used = new URLSearchParams(await request.text()).get("refresh_token");
      if (used) state.refreshes++;
      const isStale = used && used !== `refresh-${state.generation}`;
      if (isStale || state.tokenStatus !== 200) return Response.json({ error: "invalid_grant" }, { status: 400 });
      Object.assign(state, { generation: state.generation + 1, expired: false });
      return {
        access_token: `access-${state.generation}`,
        refresh_token: `refresh-${state.generation}`,
        token_type: "Bearer",
      };
    },
    "/mcp": async (request) => {
      if (state.expired || request.headers.get("authorization") !== `Bearer access-${state.generation}`)
        return new Response("", { status: 401 });
      if (request.method !== "POST") return new Response("", { status: 405 });
      const { id, params } = await request.json();
      if (id === undefined) return new Response(null, { status: 202 });
      return {
        jsonrpc: "2.0",
        id,
        result: { protocolVersion: params.protocolVersion, capabilities: {}, serverInfo: { name: "s", version: "1" } },
      };
    },
  };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const answer = (await routes[new URL(request.url).pathname]?.(request)) ?? new Response("", { status: 404 });
      return answer instanceof Response ? answer : Response.json(answer);
    },
  });
  const { origin } = server.url;
  w.onDispose(() => void server.stop(true));
  withServers(w, { remote: { url: `${origin}/mcp` } });
  const file = join(w.agentDir, "mcp-auth.json");
  const storeLogin = () => w.write(file, FIXTURE.replaceAll("https://mcp.example", origin));
  return { state, file, storeLogin };
}

test("a server that wants a login says so, and works between login and logout", async () => {
  using w = new Workspace();
  const { file } = protectedServer(w);
  withBrowser(w);
  expect(await w.tool("tool_search", { query: "x" })).toContain("atomic mcp login remote");
  expect(existsSync(file)).toBe(false);
  expect(await w.run(["mcp", "login", "remote"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("remote: connected"),
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await w.run(["mcp", "logout", "remote"]);
  expect(await w.run(["mcp", "list"])).toMatchObject({ code: 1, stdout: expect.stringContaining("needs login") });
});

test("the address that a far browser ended at can be pasted, but not one from another login", async () => {
  using w = new Workspace();
  protectedServer(w);
  w.env.BROWSER = "true";
  const rpc = new Rpc(w);
  const request = (method, index) =>
    until(method, () => rpc.records.filter((record) => record.method === method)[index]);
  const notice = (pattern) =>
    until(`${pattern}`, () => rpc.records.map(({ message }) => pattern.exec(message)).find(Boolean));
  void rpc.send("prompt", { message: "/mcp login remote" });
  const [page] = await notice(/http:\S+authorization\S+/);
  const location = (await fetch(page, { redirect: "manual" })).headers.get("location");
  for (const [index, value] of [`${location}-forged`, location].entries()) {
    rpc.write(JSON.stringify({ type: "extension_ui_response", id: (await request("input", index)).id, value }));
  }
  expect(await notice(/remote: connected/)).toBeTruthy();
});

test("processes that find one token expired refresh it once between them", async () => {
  using w = new Workspace();
  const { state, storeLogin } = protectedServer(w);
  storeLogin();
  state.expired = true;
  const outcomes = await Promise.all([1, 2, 3].map(() => w.run(["mcp", "list"])));
  expect([outcomes.map(({ code }) => code), state.refreshes]).toEqual([[0, 0, 0], 1]);
});

test("a refresh that fails deletes nothing", async () => {
  using w = new Workspace();
  const { state, file, storeLogin } = protectedServer(w);
  const stored = w.text(storeLogin());
  Object.assign(state, { expired: true, tokenStatus: 400 });
  expect((await w.run(["mcp", "list"])).stdout).toContain("needs login");
  expect(w.text(file)).toBe(stored);
});

test("a session picks up a login that was made in a shell", async () => {
  using w = new Workspace();
  const { storeLogin } = protectedServer(w);
  const rpc = new Rpc(w);
  const search = async () => {
    w.model.play([call("tool_search", { query: "x" })]);
    await rpc.prompt("go");
    return w.model.last.result;
  };
  expect(await search()).toContain("log in");
  storeLogin();
  expect(await search()).not.toContain("log in");
});

test.each([
  ["https://a.example/", "https://a.example", true],
  ["https://a.example/", "https://a.example/oauth", true],
  ["https://a.example/one", "https://a.example/two", false],
  ["https://a.example/one", "https://a.example", false],
  ["https://a.example/", "https://b.example/", false],
])("metadata asked of %s may name the issuer %s: %p", (authorizationServerUrl, issuer, allowed) => {
  const check = expect(() => checkIssuer({ authorizationServerUrl, authorizationServerMetadata: { issuer } }));
  (allowed ? check.not : check).toThrow(/gives issuer/);
});
