// Needs bubblewrap and BusyBox on PATH, and a kernel that allows user namespaces.

import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { open } from "../dock/drive.ts";
import { FakeReleases } from "../shipping/release-server.ts";
import { smokeSuite } from "../shipping/smoke-suite.ts";
import { call, Workspace } from "../support/workspace.ts";
import { BINARY, contained } from "./container.ts";

describe("with only BusyBox and the C library", () => {
  smokeSuite(() => contained(new Workspace(), [BINARY]));

  test("there is no bash, git or Node to lean on", async () => {
    using w = contained(new Workspace(), [BINARY]);
    const command = "for name in bash git node rg sh; do command -v $name; done";
    expect(await w.tool("bash", { command })).toBe("/bin/sh");
  });

  test("doctor finds nothing broken", async () => {
    using w = contained(new Workspace(), [BINARY]);
    expect(await w.run(["doctor"])).toMatchObject({ code: 0, stdout: expect.stringContaining("git") });
  });

  test("a binary in a read-only folder says so before it downloads an update", async () => {
    using w = contained(new Workspace(), [BINARY]);
    const releases = new FakeReleases(w);
    releases.publish("99.0.0");
    Object.assign(w.env, { ATOMIC_OFFLINE: "", PI_OFFLINE: "" });
    expect(await w.run(["update"])).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot be written") });
    expect(releases.paths.filter((path) => !path.endsWith("version.txt"))).toEqual([]);
  });
});

describe("with a read-only home", () => {
  const readOnly = () => {
    const w = new Workspace();
    return contained(w, [BINARY], ["--ro-bind", w.home, w.home]);
  };

  test("--no-session does a job, long output included", async () => {
    using w = readOnly();
    const outcome = await w.run(
      ["--no-session", "-p", "go"],
      [
        call("write", { path: "a.txt", content: "needle\n" }),
        call("bash", { command: "seq 100000" }),
        call("search", { pattern: "needle" }),
      ],
    );
    expect(outcome).toMatchObject({ code: 0, stdout: "done\n", stderr: "" });
    expect(w.model.requests.slice(2).map(({ result }) => result)).toEqual([
      expect.stringContaining("100000"),
      expect.stringContaining("1:needle"),
    ]);
  });

  test("--no-session works in the terminal", async () => {
    using w = readOnly();
    w.model.play([call("write", { path: "a.txt", content: "written" }), { text: "all written" }]);
    const terminal = await open(w, ["--no-session"]);
    await terminal.submit("go");
    await terminal.shows("all written");
    expect(terminal.screen()).not.toMatch(/EROFS|read-only/i);
    await terminal.submit("/quit");
    expect([await terminal.exited, readdirSync(w.project)]).toEqual([0, ["a.txt"]]);
  });

  test("--no-session can still undo", async () => {
    using w = readOnly();
    const { code } = await w.run(
      ["--no-session", "-p", "go", "/undo"],
      [call("write", { path: "a.txt", content: "x" })],
    );
    expect([code, w.model.requests.length, readdirSync(w.project)]).toEqual([0, 2, []]);
  });

  test("without --no-session, the way out is named before the model is asked", async () => {
    using w = readOnly();
    expect(await w.run(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringContaining("--session-dir") });
    expect(w.model.requests).toEqual([]);
  });
});
