// Programs that atomic starts: what they are given, and what becomes of what they print.

import { expect, test } from "bun:test";
import { project, reply, results, write } from "../lsp/support.ts";
import { withServers } from "../mcp/servers.ts";
import { madeUp } from "../support/secrets.ts";
import { Workspace } from "../support/workspace.ts";

const [A, B] = [..."AB"].map((seed) => madeUp(24, seed));
const SECRETS = { OPENAI_API_KEY: A, NPM_CONFIG__AUTH: A, DB: `postgres://app:${A}@db/app`, PIP_X: `ghp_${A}` };
const HARMLESS = { JAVA_HOME: "/opt/java", LC_TIME: "C", https_proxy: "http://me:tiger7@127.0.0.1:1", OTHER: "1" };
const given = (w, file) => Object.keys(w.env).filter((name) => new RegExp(`^${name}=`, "m").test(w.text(file)));

test("a local MCP server gets what any program needs and what its entry names, and is told what it lacks", async () => {
  using w = new Workspace();
  Object.assign(w.env, SECRETS, HARMLESS, { IN_ARGS_TOKEN: B, IN_ENV_TOKEN: B });
  w.write("server.sh", "env > given; echo OPENAI_API_KEY is not set >&2");
  const env = { IN_ENV_TOKEN: "$IN_ENV_TOKEN" };
  withServers(w, { s: { command: "sh", args: ["server.sh", "-e", "IN_ARGS_TOKEN"], env } });
  expect((await w.run(["mcp", "list"])).stdout).toContain('add "env": {"OPENAI_API_KEY": ');
  expect(given(w, "given").join(" ")).toBe(
    "PATH HOME TMPDIR TERM LANG NPM_CONFIG_REGISTRY JAVA_HOME LC_TIME https_proxy IN_ARGS_TOKEN IN_ENV_TOKEN",
  );
});

test("a language server and a formatter get no secret variable", async () => {
  const servers = { own: { commands: [["sh", "-c", "env > server"]], languages: { ".x": "x" } } };
  using w = project({}, { servers, format: [{ command: ["sh", "-c", "env > formatter"], extensions: [".x"] }] });
  Object.assign(w.env, SECRETS, { OTHER: "1" });
  await results(w, [reply(write("a.x", "a"))]);
  const expected = Object.keys(w.env).filter((name) => !(name in SECRETS));
  expect([given(w, "server"), given(w, "formatter")]).toEqual([expected, expected]);
});
