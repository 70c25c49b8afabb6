import { expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { loadConfiguration } from "../../plugins/mcp/config/load.ts";
import { ValueResolver } from "../../plugins/mcp/config/values.ts";
import { exposureOf } from "../../plugins/mcp/exposure.ts";
import { byOfferedName } from "../../plugins/mcp/names.ts";
import { parsePromptArguments } from "../../plugins/mcp/session/prompts.ts";

function load(...contents) {
  const directory = mkdtempSync(join(tmpdir(), "mcp-config-"));
  const files = contents.map((content, index) => {
    const file = join(directory, `${index}.json`);
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
    return file;
  });
  const loaded = loadConfiguration(files);
  rmSync(directory, { recursive: true });
  return { ...loaded, configs: Object.fromEntries(loaded.servers.map(({ name, config }) => [name, config])) };
}

test.each([
  ["Claude Code", { mcpServers: { a: { type: "stdio", command: "run", args: ["x"], env: {} } } }],
  ["VS Code", { servers: { a: { command: "run", args: ["x"] } }, inputs: [] }],
  [
    "Cline",
    { mcpServers: { a: { command: "run", args: ["x"], disabled: false, autoApprove: [], transportType: "stdio" } } },
  ],
  ["OpenCode", { mcpServers: { a: { type: "local", command: ["run", "x"], environment: {} } } }],
  ["a bare list", { a: { command: "run", args: ["x"], cwd: null } }],
  ["Notepad", '\ufeff{\r\n// mine\r\n"mcpServers": {"a": {"command": "run", "args": ["x"],}}}\r\n\r\n'],
])("a file from %s gives the same server", (_, file) => {
  const { configs, errors, warnings } = load(file);
  expect({ configs, errors, warnings }).toEqual({
    configs: load({ mcpServers: { a: { command: "run", args: ["x"] } } }).configs,
    errors: [],
    warnings: [],
  });
});

test("older keys become today's", () => {
  const a = {
    url: "${URL}",
    directTools: ["get"],
    excludeTools: ["drop"],
    timeoutMs: 5000,
    bearerTokenEnv: "T",
    lifecycle: "lazy",
  };
  const { configs, warnings } = load({ mcpServers: { a } });
  expect(configs.a).toMatchObject({
    timeout: 5,
    headers: { Authorization: "Bearer ${T}" },
    toolExposure: { get: "direct", drop: "hidden" },
  });
  expect(warnings).toEqual([expect.stringContaining("ignoring lifecycle")]);
});

test("a later file replaces a server whole, or patches only how it is offered", () => {
  const user = { mcpServers: { a: { command: "a", env: { K: "v" } }, b: { command: "b", env: { K: "v" } } } };
  const { configs, errors } = load(user, {
    mcpServers: { a: { enabled: false }, b: { command: "other" }, absent: { enabled: false } },
  });
  expect(configs).toMatchObject({ a: { command: "a", env: { K: "v" }, enabled: false }, b: { command: "other" } });
  expect([configs.b.env, Object.keys(configs), errors]).toEqual([{}, ["a", "b"], []]);
});

test("a patch's patterns come before those of the server that it patches", () => {
  const user = { mcpServers: { a: { command: "a", toolExposure: { "*": "direct" } } } };
  const { configs } = load(user, { mcpServers: { a: { toolExposure: { "drop_*": "hidden" } } } });
  expect(exposureOf({ name: "drop_table", inputSchema: { properties: {} } }, configs.a)).toBe("hidden");
});

test("a bad entry or file is named, and costs only itself", () => {
  const mcpServers = {
    good: { command: "x" },
    " ": { command: "x" },
    empty: {},
    host: { url: "localhost:3000" },
    typo: { command: "x", exposure: "dirct" },
  };
  const { configs, errors } = load("{", { mcpServers });
  expect(Object.keys(configs)).toEqual(["good"]);
  expect(errors).toEqual(
    [
      /0\.json is not valid JSON/,
      /" ".*blank/,
      /"empty".*"command" or a "url"/,
      /"host".*must begin with http/,
      /"typo".*exposure/,
    ].map(expect.stringMatching),
  );
});

test("a broken patch does not leave the server that it meant to limit running", () => {
  expect(load({ mcpServers: { a: { command: "a" } } }, { mcpServers: { a: { enabled: "no" } } }).configs).toEqual({});
});

test("any JSON is a configuration or a message, never a crash", () => {
  const keys = fc.constantFrom(
    "command",
    "url",
    "type",
    "args",
    "oauth",
    "headers",
    "directTools",
    "bearerToken",
    "enabled",
  );
  const property = fc.property(fc.dictionary(keys, fc.jsonValue({ maxDepth: 1 })), (entry) => {
    const { errors } = load({ mcpServers: { a: entry } });
    expect(errors.join()).not.toMatch(/is not a function|undefined is not|not iterable/);
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test("references are expanded as each agent writes them, and only credentials become secrets", async () => {
  process.env.MCP_TEST_VALUE = "v$1";
  const secrets = [];
  const resolver = new ValueResolver("/project", (secret) => secrets.push(secret));
  const spellings = [
    "$MCP_TEST_VALUE",
    "${MCP_TEST_VALUE}",
    "${env:MCP_TEST_VALUE}",
    "$env:MCP_TEST_VALUE",
    "{env:MCP_TEST_VALUE}",
    "${MCP_TEST_UNSET:-v$1}",
    "v$$1",
    "!echo 'v$1'",
  ];
  for (const written of spellings) expect(await resolver.value(written, "PLAIN")).toBe("v$1");
  expect(await resolver.value("Bearer ${MCP_TEST_VALUE}", "Authorization")).toBe("Bearer v$1");
  await resolver.values({ DB_PASS: "!echo one" });
  expect(secrets).toEqual(["v$1", "one"]);
  await expect(resolver.value("${MCP_TEST_UNSET}", "KEY")).rejects.toThrow(
    /KEY needs the environment variable MCP_TEST_UNSET/,
  );
  expect(["~/x", "${workspaceFolder}/y", "${OWN} $1 ${i} $$"].map((word) => resolver.word(word, { OWN: "o" }))).toEqual(
    [`${homedir()}/x`, "/project/y", "o $1 ${i} $$"],
  );
  delete process.env.MCP_TEST_VALUE;
});

test("every tool gets a name of its own that providers accept", () => {
  const origin = fc.record({
    server: fc.constantFrom("a", "a_", "a__b", "s".repeat(70)),
    name: fc.oneof(fc.constantFrom("b__c", "c", "_c", ".c"), fc.string({ unit: "binary", maxLength: 80 })),
  });
  const property = fc.property(fc.uniqueArray(origin, { selector: JSON.stringify }), (origins) => {
    const names = [...byOfferedName(origins).keys()];
    expect(names.filter((name) => /^mcp__\w{1,59}$/.test(name))).toHaveLength(origins.length);
  });
  fc.assert(property, { seed: 5 });
  expect([...byOfferedName([{ server: "my-db", name: "get.row" }]).keys()]).toEqual(["mcp__my_db__get_row"]);
});

test("an exact name beats a pattern, and a schema that providers refuse is never declared", () => {
  const config = { exposure: "direct", toolExposure: { "get_*": "hidden", "*_row": "codemode", get_row: "deferred" } };
  const exposure = (name, properties = {}) => exposureOf({ name, inputSchema: { type: "object", properties } }, config);
  expect([
    exposure("get_row"),
    exposure("get_a_row"),
    exposure("put_row"),
    exposure("x"),
    exposure("x", { $match: {} }),
  ]).toEqual(["deferred", "hidden", "codemode", "direct", "deferred"]);
});

test("a prompt's arguments come by name or in order", () => {
  expect(parsePromptArguments('"New York" it rains a=b', ["city", "note"])).toEqual({
    city: "New York",
    note: "it rains a=b",
  });
  expect(parsePromptArguments("note='a b' Oslo", ["city", "note"])).toEqual({ city: "Oslo", note: "a b" });
});
