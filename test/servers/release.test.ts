// Builds a real release for musl, and installs, runs and updates it in a root like Alpine's. Needs an x64 machine with
// bubblewrap, BusyBox, musl's loader, actionlint, shellcheck, and a C++ runtime for musl in MUSL_CXX_RUNTIME.

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { ROOT } from "../../scripts/build/root.ts";
import { TARGETS } from "../../scripts/build/targets.ts";
import { VERSION } from "../../src/platform/product.ts";
import { open } from "../dock/drive.ts";
import { FakeReleases } from "../shipping/release-server.ts";
import { smokeSuite } from "../shipping/smoke-suite.ts";
import { Workspace } from "../support/workspace.ts";
import { contained } from "./container.ts";

const ARCHIVE = "atomic-linux-x64-musl.tar.gz";
const LOADER = "/lib/ld-musl-x86_64.so.1";

const site = new Workspace();
const releases = new FakeReleases(site);
const folder = join(site.project, "dist/release");
const unpacked = join(site.project, "atomic");

const STOCK_ALPINE = [
  ["--ro-bind", LOADER, LOADER],
  ["--symlink", LOADER, "/bin/ldd"],
  ["--ro-bind", site.root, site.root],
].flat();
const ALPINE = [...STOCK_ALPINE, "--ro-bind", process.env.MUSL_CXX_RUNTIME!, "/usr/local/lib"];

beforeAll(async () => {
  const addresses = { ATOMIC_RELEASES_URL: releases.url, ATOMIC_VERSION_PING_URL: `${releases.url}/ping` };
  const build = $`${process.execPath} ${ROOT}/build.ts --release linux-x64-musl && tar -xzf ${folder}/${ARCHIVE}`;
  await build.cwd(site.project).env({ ...process.env, ...addresses });
  releases.add(
    VERSION,
    Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))])),
  );
});

afterAll(() => site[Symbol.dispose]());

test("sha256sum accepts every file", async () => {
  const report = await $`sha256sum --check SHA256SUMS`.cwd(folder).text();
  expect(report.match(/.+(?=: OK)/g)).toEqual(
    readdirSync(folder)
      .filter((name) => name !== "SHA256SUMS")
      .sort(),
  );
});

test("the notices cover the runtime, the programs, the data and the libraries", () => {
  const notices = site.text("THIRD-PARTY-NOTICES.txt");
  const parts = ["JavaScriptCore", "PCRE2", "models.dev", "\nzod ", "\nyoga-layout ", "\n@vscode/tree-sitter-wasm "];
  expect(parts.filter((part) => !notices.includes(part))).toEqual([]);
  expect(site.text("LICENSE")).toContain("MIT License");
});

test("on stock Alpine the installer names the missing packages, and installs nothing", async () => {
  using w = contained(new Workspace(), ["sh", `${folder}/install.sh`], STOCK_ALPINE);
  expect(await w.run([])).toMatchObject({ code: 1, stderr: expect.stringContaining("apk add libstdc++ libgcc") });
  expect(existsSync(`${w.home}/.local/bin/atomic`)).toBe(false);
});

test("with them it installs, and the binary updates itself from the address that it was built with", async () => {
  using w = contained(new Workspace(), ["sh", `${folder}/install.sh`], ALPINE);
  expect(await w.run([])).toMatchObject({ code: 0, stderr: "" });
  const installed = `${w.home}/.local/bin/atomic`;
  const before = statSync(installed).ino;
  Object.assign(contained(w, [installed], ALPINE).env, { ATOMIC_OFFLINE: "", PI_OFFLINE: "" });
  expect(await w.run(["update", "--self", "--force"])).toMatchObject({ code: 0, stderr: "" });
  expect(statSync(installed).ino).not.toBe(before);
  expect((await w.run(["-p", "go"])).stdout).toBe("done\n");
});

test("a first launch pings the address that it was built with", async () => {
  using w = contained(new Workspace(), [unpacked], ALPINE);
  const terminal = await open(w, [], { env: { ATOMIC_OFFLINE: "", PI_OFFLINE: "" } });
  await terminal.until("the ping", () => releases.paths.includes(`/ping?version=${VERSION}`));
});

describe("under musl", () => smokeSuite(() => contained(new Workspace(), [unpacked], ALPINE)));

test("the workflow and the shell scripts pass their linters, and every target is smoke-tested", async () => {
  const workflow = ".github/workflows/release.yml";
  await $`actionlint ${workflow} && shellcheck install.sh scripts/release/*.sh`.cwd(ROOT);
  const { jobs } = Bun.YAML.parse(readFileSync(join(ROOT, workflow), "utf8"));
  expect(jobs.smoke.strategy.matrix.include.map(({ target }) => target)).toEqual(Object.keys(TARGETS));
});
