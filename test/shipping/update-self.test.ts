import { afterAll, expect, test } from "bun:test";
import {
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { VERSION } from "../../src/platform/product.ts";
import { Workspace } from "../support/workspace.ts";
import { ARCHIVE, FakeReleases } from "./release-server.ts";

// One copy of the binary, which is large, and a hard link to it for each test.
const original = join(mkdtempSync(join(tmpdir(), "atomic-test-")), "atomic");
copyFileSync(join(import.meta.dir, "../../dist/atomic"), original);
afterAll(() => rmSync(dirname(original), { recursive: true }));

/** A workspace that is online, and whose agent is a binary that it may replace. */
function installed() {
  const w = new Workspace({ agent: [] });
  w.agent.push(join(w.root, "installed/atomic"));
  mkdirSync(dirname(w.agent[0]));
  linkSync(original, w.agent[0]);
  Object.assign(w.env, { ATOMIC_OFFLINE: "", PI_OFFLINE: "" });
  return w;
}

const isUnchanged = (w) => statSync(w.agent[0]).ino === statSync(original).ino;

test("a newer release takes the binary's place, behind a symlink too", async () => {
  using w = installed();
  new FakeReleases(w).publish("99.0.0");
  const [binary, link] = [w.agent[0], join(w.root, "link")];
  symlinkSync(binary, link);
  w.agent[0] = link;
  expect(await w.run(["update", "--self"])).toMatchObject({ code: 0, stderr: "" });
  expect((await w.run(["--version"])).stdout).toBe("99.0.0\n");
  expect([lstatSync(link).isSymbolicLink(), readdirSync(dirname(binary))]).toEqual([true, ["atomic"]]);
});

test.each([VERSION, "0.0.1"])("release %s is installed only by force", async (version) => {
  using w = installed();
  new FakeReleases(w).publish(version);
  expect(await w.run(["update"])).toMatchObject({ code: 0, stdout: `atomic ${VERSION} is up to date.\n` });
  expect(isUnchanged(w)).toBe(true);
  expect((await w.run(["update", "--self", "--force"])).code).toBe(0);
  expect(w.text(w.agent[0])).toContain(`echo ${version}`);
});

test.each([
  ["does not match its checksum", (releases) => releases.add("99.0.0", { [ARCHIVE]: "tampered" })],
  ["HTTP 404", (releases) => releases.files.delete(`/download/v99.0.0/${ARCHIVE}`)],
  [`has no ${ARCHIVE}`, (releases) => releases.add("99.0.0", { SHA256SUMS: "" })],
  ["holds no version number", (releases) => releases.add("99.0.0", { "version.txt": "<html>Sign in</html>" })],
  ["it is over 64 KB", (releases) => releases.add("99.0.0", { "version.txt": "9".repeat(100_000) })],
  ["holds no atomic", (releases) => releases.publish("99.0.0", { program: "other" })],
  ["no such library", (releases) => releases.publish("99.0.0", { script: "echo no such library >&2; exit 127" })],
  ["its version: 98.0.0", (releases) => releases.publish("99.0.0", { script: "echo 98.0.0" })],
])("the old binary stays, and nothing beside it: %s", async (message, spoil) => {
  using w = installed();
  const releases = new FakeReleases(w);
  releases.publish("99.0.0");
  spoil(releases);
  expect(await w.run(["update", "--self"])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect([isUnchanged(w), readdirSync(dirname(w.agent[0]))]).toEqual([true, ["atomic"]]);
});

test("files saved with CRLF, and checksums in binary mode, are read", async () => {
  using w = installed();
  const releases = new FakeReleases(w);
  releases.publish("99.0.0");
  const checksum = Bun.SHA256.hash(releases.files.get(`/download/v99.0.0/${ARCHIVE}`), "hex").toUpperCase();
  releases.add("99.0.0", { "version.txt": "\uFEFF99.0.0\r\n", SHA256SUMS: `${checksum} *${ARCHIVE}\r\n` });
  expect(await w.run(["update", "--self"])).toMatchObject({ code: 0, stderr: "" });
  expect(isUnchanged(w)).toBe(false);
});

test("it says why when it has no address, is offline, or runs from source", async () => {
  using w = installed();
  const refusal = async (...args) => (await w.run(["update", "--self", ...args])).stderr;
  expect(await refusal()).toContain("built without a release address");
  const releases = new FakeReleases(w);
  expect(await refusal("--offline")).toContain("cannot be updated offline");
  w.agent.splice(0, 1, process.execPath, join(import.meta.dir, "../../src/cli/main.ts"));
  expect(await refusal()).toContain("Update that with npm, bun or git");
  expect(releases.paths).toEqual([]);
});
