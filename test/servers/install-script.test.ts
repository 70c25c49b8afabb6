// Needs curl or wget on PATH.

import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { TARGETS } from "../../scripts/build/targets.ts";
import { fakeProgram } from "../dock/drive.ts";
import { ARCHIVE, FakeReleases } from "../shipping/release-server.ts";
import { Workspace } from "../support/workspace.ts";

const INSTALLER = { agent: ["sh", join(import.meta.dir, "../../install.sh")] };

const installedIn = (w) => join(w.home, ".local/bin/atomic");

function pretendSystem(w, { system, processor, libc = "GNU libc", os = "", translated = 0 }) {
  fakeProgram(w, "uname", `case $1 in -s) echo ${system};; -m) echo ${processor};; -o) echo ${os};; esac`);
  fakeProgram(w, "sysctl", `echo ${translated}`);
  Object.assign(w.env, fakeProgram(w, "ldd", `echo ${libc} >&2; exit 1`));
}

test("it installs the latest release, and says how to reach it", async () => {
  using w = new Workspace(INSTALLER);
  const releases = new FakeReleases(w);
  const installed = installedIn(w);
  releases.publish("1.0.0");
  releases.publish("1.1.0");
  const { code, stdout } = await w.run([]);
  expect([code, w.text(installed)]).toEqual([0, "#!/bin/sh\necho 1.1.0\n"]);
  expect(stdout).toContain(`export PATH="${dirname(installed)}:$PATH"`);
  expect(readdirSync(dirname(installed))).toEqual(["atomic"]);
});

test("it installs a chosen version into a chosen folder, and notices another atomic ahead of it", async () => {
  using w = new Workspace(INSTALLER);
  const releases = new FakeReleases(w);
  releases.publish("1.0.0");
  releases.publish("1.1.0");
  w.env.ATOMIC_INSTALL_DIR = "my tools";
  w.env.PATH = `${fakeProgram(w, "atomic", "echo older").PATH}:${w.project}/my tools`;
  const { stdout } = await w.run(["v1.0.0"]);
  expect(w.text("my tools/atomic")).toContain("echo 1.0.0");
  expect(stdout).toContain(`${w.root}/bin/atomic comes before it on your PATH`);
});

const SYSTEMS = [
  ["linux-x64", { system: "Linux", processor: "x86_64" }],
  ["linux-arm64", { system: "Linux", processor: "aarch64" }],
  ["linux-x64-musl", { system: "Linux", processor: "x86_64", libc: "musl libc" }],
  ["linux-arm64-musl", { system: "Linux", processor: "aarch64", libc: "musl libc" }],
  ["darwin-x64", { system: "Darwin", processor: "x86_64" }],
  ["darwin-arm64", { system: "Darwin", processor: "arm64" }],
  ["darwin-arm64", { system: "Darwin", processor: "x86_64", translated: 1 }],
  ["windows-x64", { system: "MINGW64_NT-10.0", processor: "x86_64" }],
];

test.each(SYSTEMS)("it picks %s on %j", async (target, system) => {
  using w = new Workspace(INSTALLER);
  const releases = new FakeReleases(w);
  pretendSystem(w, system);
  const program = target === "windows-x64" ? "atomic.exe" : "atomic";
  releases.publish("1.0.0", { archive: `atomic-${target}.tar.gz`, program });
  expect(await w.run([])).toMatchObject({ code: 0, stderr: "" });
  expect(TARGETS).toHaveProperty(target);
});

test.each([
  [{ system: "FreeBSD", processor: "amd64" }, "no binary for FreeBSD"],
  [{ system: "Linux", processor: "riscv64" }, "no binary for riscv64"],
  [{ system: "Linux", processor: "aarch64", os: "Android" }, "In Termux, install the npm package"],
])("it says so where there is no binary: %j", async (system, message) => {
  using w = new Workspace(INSTALLER);
  const releases = new FakeReleases(w);
  pretendSystem(w, system);
  expect(await w.run([])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(releases.paths).toEqual([]);
});

test.each([
  ["does not match its checksum", (releases) => releases.add("2.0.0", { [ARCHIVE]: "tampered" })],
  ["could not download", (releases) => releases.files.delete(`/download/v2.0.0/${ARCHIVE}`)],
  [`has no ${ARCHIVE}`, (releases) => releases.add("2.0.0", { SHA256SUMS: "" })],
  ["no version number", (releases) => releases.add("2.0.0", { "version.txt": "<html>Sign in</html>" })],
  ["Illegal instruction", (releases) => releases.publish("2.0.0", { script: "echo Illegal instruction; exit 132" })],
])("a failure leaves what was installed: %s", async (message, spoil) => {
  using w = new Workspace(INSTALLER);
  const releases = new FakeReleases(w);
  const installed = installedIn(w);
  w.write(installed, "earlier");
  releases.publish("2.0.0");
  spoil(releases);
  const { code, stdout, stderr } = await w.run([]);
  expect([code, w.text(installed), readdirSync(dirname(installed))]).toEqual([1, "earlier", ["atomic"]]);
  expect(stderr).toContain(message);
  expect(stdout).not.toContain("Installed");
});

test("with no address it asks for one", async () => {
  using w = new Workspace(INSTALLER);
  const installed = installedIn(w);
  expect(await w.run([])).toMatchObject({ code: 1, stderr: expect.stringContaining("set ATOMIC_RELEASES_URL") });
  expect(existsSync(dirname(installed))).toBe(false);
});
