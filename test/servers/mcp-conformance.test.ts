// Every client scenario of the protocol's conformance suite, against the binary.

import { expect, test } from "bun:test";
import { tmpdir } from "node:os";
import { join } from "node:path";

const RUNNER = [
  process.execPath,
  "--preload",
  join(import.meta.dir, "../mcp/loopback-only.ts"),
  join(import.meta.dir, "../../node_modules/@modelcontextprotocol/conformance/dist/index.js"),
];
const CLIENT = `${process.execPath} ${join(import.meta.dir, "mcp-conformance-client.ts")}`;

const listing = Bun.spawnSync([...RUNNER, "list", "--client"]).stdout.toString();

test.each(listing.match(/(?<=^ {2}- )\S+/gm))("%s", async (scenario) => {
  const runner = Bun.spawn([...RUNNER, "client", "--command", CLIENT, "--scenario", scenario], {
    cwd: tmpdir(),
    stderr: "pipe",
  });
  const [stdout, stderr, code] = await Promise.all([runner.stdout.text(), runner.stderr.text(), runner.exited]);
  expect(stdout + stderr).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  expect(code).toBe(0);
});
