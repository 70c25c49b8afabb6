import { expect, test } from "bun:test";
import { Workspace } from "../support/workspace.ts";

test("a launcher keeps its private registry and its proxy, and another server gets only the proxy", async () => {
  using w = new Workspace();
  const address = "http://me:Zq8x7Lm2Vp0a@127.0.0.1:9/";
  const names = ["UV_INDEX_URL", "npm_config_proxy", "npm_config_registry"];
  for (const name of names) w.env[name] = address;
  const launchers = ["uvx", "npx", "other"];
  const entry = (name) => ({ command: "bash", args: ["-c", 'env > "$0"', name] });
  w.config("mcp.json", { mcpServers: Object.fromEntries(launchers.map((name) => [name, entry(name)])) });
  await w.run(["mcp", "list"]);
  const given = launchers.map((file) => names.filter((name) => w.text(file).includes(`${name}=${address}`)));
  expect(given).toEqual([names.slice(0, 2), names.slice(1), ["npm_config_proxy"]]);
});
