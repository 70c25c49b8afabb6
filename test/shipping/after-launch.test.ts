import { afterEach, describe, expect, test } from "bun:test";
import { USER_AGENT, VERSION } from "../../src/platform/product.ts";
import { SettingsManager } from "../../src/runtime/config/settings-manager.ts";
import { afterLaunch } from "../../src/ui/app/update-check.ts";
import { open, savedSettings } from "../dock/drive.ts";
import { Workspace } from "../support/workspace.ts";
import { FakeReleases } from "./release-server.ts";

const PING = `/ping?version=${VERSION}`;
const CHECK = "/latest/download/version.txt";

function online(w, latest = "99.0.0") {
  const releases = new FakeReleases(w);
  releases.publish(latest);
  Object.assign(w.env, { ATOMIC_OFFLINE: "", PI_OFFLINE: "", ATOMIC_VERSION_PING_URL: `${releases.url}/ping` });
  return releases;
}

test("the first interactive launch sends one bare ping, and tells of a newer release", async () => {
  using w = new Workspace();
  const releases = online(w);
  const terminal = await open(w);
  await terminal.shows(`Version 99.0.0 is available; this is ${VERSION}.`);
  const pings = releases.requests.filter(({ url }) => url.includes("/ping"));
  expect(pings.map(({ method, url }) => [method, url])).toEqual([["GET", releases.url + PING]]);
  const { host, accept, connection, "accept-encoding": _, ...telling } = pings[0].headers.toJSON();
  expect(telling).toEqual({ "user-agent": USER_AGENT });
  expect(savedSettings(w).lastChangelogVersion).toBe(VERSION);
});

test.each([[["-p", "go"]], [["--mode", "json", "go"]], [["--mode", "rpc"]]])("%j sends nothing", async (args) => {
  using w = new Workspace();
  const releases = online(w);
  expect((await w.run(args)).code).toBe(0);
  expect([releases.paths, savedSettings(w).lastChangelogVersion]).toEqual([[], undefined]);
});

describe("what a launch sends", () => {
  const before = { ...process.env };
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in before)) delete process.env[name];
    Object.assign(process.env, before);
  });

  function launch(w) {
    for (const [name, value] of Object.entries(w.env)) if (/^(ATOMIC|PI)_/.test(name)) process.env[name] = value;
    return afterLaunch(SettingsManager.create(w.project, w.agentDir));
  }

  const sent = (releases) => [CHECK, PING].filter((path) => releases.paths.includes(path));

  test.each([
    ["fresh settings", {}, {}, [CHECK, PING]],
    ["after an update", { lastChangelogVersion: "0.0.1" }, {}, [CHECK, PING]],
    ["a reinstall", { lastChangelogVersion: VERSION }, {}, [CHECK]],
    ["a downgrade", { lastChangelogVersion: "99.0.0" }, {}, [CHECK]],
    ["opted out", { enableInstallTelemetry: false }, {}, [CHECK]],
    ["opted out, then forced", { enableInstallTelemetry: false }, { ATOMIC_TELEMETRY: "yes" }, [CHECK, PING]],
    ["ATOMIC_TELEMETRY=0", {}, { ATOMIC_TELEMETRY: "0" }, [CHECK]],
    ["PI_TELEMETRY=no", {}, { PI_TELEMETRY: "no" }, [CHECK]],
    ["ATOMIC_SKIP_VERSION_CHECK", {}, { ATOMIC_SKIP_VERSION_CHECK: "1" }, [PING]],
    ["PI_SKIP_VERSION_CHECK", {}, { PI_SKIP_VERSION_CHECK: "1" }, [PING]],
    ["offline, even if forced", {}, { ATOMIC_OFFLINE: "1", ATOMIC_TELEMETRY: "1" }, []],
    ["no addresses", {}, { ATOMIC_RELEASES_URL: "", ATOMIC_VERSION_PING_URL: "" }, []],
  ])("%s", async (_, settings, env, expected) => {
    using w = new Workspace({ settings });
    const releases = online(w);
    Object.assign(w.env, env);
    await launch(w);
    expect([sent(releases), savedSettings(w).lastChangelogVersion]).toEqual([expected, VERSION]);
  });

  test("launches side by side, and later ones, make one ping between them", async () => {
    using w = new Workspace();
    const releases = online(w);
    await Promise.all([launch(w), launch(w)]);
    await launch(w);
    expect(releases.paths.filter((path) => path === PING)).toHaveLength(1);
  });

  test("settings that cannot be saved, and may hold an opt-out, make no ping", async () => {
    using w = new Workspace();
    const releases = online(w);
    w.config("settings.json", '{"enableInstallTelemetry": false');
    expect(await launch(w)).toContain("99.0.0");
    expect(sent(releases)).toEqual([CHECK]);
  });

  test.each([VERSION, "0.0.1", "\x1b[2J99.0.0"])("there is no notice of %j", async (latest) => {
    using w = new Workspace();
    online(w).add("99.0.0", { "version.txt": latest });
    expect(await launch(w)).toBeUndefined();
  });
});
