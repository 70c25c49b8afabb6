// Judged by a validator that knows nothing of zod.

import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { ROOT } from "../../scripts/build/root.ts";
import { settingsSchema } from "../../src/runtime/config/settings.ts";
import { ACTIONS } from "../../src/ui/keys/actions.ts";

const json = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));
const validators = Object.fromEntries(
  ["settings", "models", "theme", "keybindings"].map((name) => [
    name,
    new Ajv({ allowUnionTypes: true }).compile(json(`schemas/${name}.schema.json`)),
  ]),
);

/** Where the first fault is; undefined if there is none. */
const fault = (name, file) => (validators[name](file) ? undefined : validators[name].errors[0].instancePath);

const dark = json("themes/dark.json");

test.each([
  ["settings", {}],
  ["settings", settingsSchema.parse({})],
  ["settings", { httpIdleTimeoutMs: "5m", packages: ["npm:a", { source: "npm:b" }], anExtensionsKey: 1 }],
  ["settings", { permissions: { deny: ["Bash(rm:*)"] }, verify: "npm test", subagents: { disableBuiltins: true } }],
  ["settings", { hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] }, lsp: {}, workflows: ["a.ts"] }],
  ["models", { providers: { local: { baseUrl: "http://localhost/v1", models: [{ id: "a", cost: { input: 1 } }] } } }],
  ["keybindings", Object.fromEntries(Object.entries(ACTIONS).map(([id, { keys }]) => [id, keys]))],
  ["keybindings", { "app.exit": "ctrl+q" }],
  ...readdirSync(join(ROOT, "themes")).map((file) => ["theme", json(`themes/${file}`)]),
])("a right %s file is valid, with its $schema (%#)", (name, file) => {
  expect(fault(name, { ...file, $schema: "anywhere" })).toBeUndefined();
});

test.each([
  ["settings", "/steeringMode", { steeringMode: "some" }],
  ["settings", "/retry/maxRetries", { retry: { maxRetries: -1 } }],
  ["settings", "/permissions/mode", { permissions: { mode: "some" } }],
  ["settings", "/hooks/Stop/0/hooks/0", { hooks: { Stop: [{ hooks: [{ type: "command" }] }] } }],
  ["models", "/providers/local/models/0", { providers: { local: { models: [{ name: "no id" }] } } }],
  ["keybindings", "/app.exit", { "app.exit": 4 }],
  ["theme", "/colors", { ...dark, colors: { accent: "#ffffff" } }],
  ["theme", "/colors/accent", { ...dark, colors: { ...dark.colors, accent: 256 } }],
])("a wrong %s file is caught at %s", (name, path, file) => {
  expect(fault(name, file)).toBe(path);
});

test("every key that a bundled plugin registers is in the settings schema", () => {
  const sources = [...new Bun.Glob("plugins/**/*.ts").scanSync(ROOT)].map((path) =>
    readFileSync(join(ROOT, path), "utf8"),
  );
  const keys = [...sources.join().matchAll(/registerSettings\(\s*"(\w+)"/g)].map(([, key]) => key);
  expect(keys).toContain("permissions");
  expect(Object.keys(json("schemas/settings.schema.json").properties)).toEqual(expect.arrayContaining(keys));
});

test("an editor is told the defaults", () => {
  expect(json("schemas/settings.schema.json").properties).toMatchObject({
    steeringMode: { default: "one-at-a-time" },
    httpIdleTimeoutMs: { default: 300_000 },
  });
});
