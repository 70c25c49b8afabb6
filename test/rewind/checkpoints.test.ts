import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { changesOf } from "../../plugins/rewind/attribution.ts";
import { changedFiles } from "../../plugins/rewind/change-sets.ts";
import { Checkpoints } from "../../plugins/rewind/checkpoints.ts";
import { revert } from "../../plugins/rewind/commands.ts";
import { Recording } from "../../plugins/rewind/recording.ts";
import { applyPlan } from "../../plugins/rewind/restore/apply.ts";
import { planRestore } from "../../plugins/rewind/restore/plan.ts";
import { CheckpointStore } from "../../plugins/rewind/snapshots/store.ts";
import { rewindOf, spansOn } from "../../plugins/rewind/timeline.ts";
import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import { FileWriter } from "../../src/tools/files/writer.ts";
import { fixture, scratch } from "../sessions/support.ts";
import { until } from "../support/workspace.ts";
import { git, treeOf } from "./support.ts";

/** Records `work` as a prompt of one command. */
async function record(checkpoints: Checkpoints, work: () => unknown) {
  let span = "";
  const recording = new Recording(checkpoints, (id) => (span = id));
  const call = { watched: new Map(), unconfirmed: [] };
  await recording.beginCommand(call);
  await work();
  await recording.end(call, false);
  return span;
}

function project(files: Record<string, string> = {}, agentFolder = "agent") {
  const folder = scratch();
  const root = join(folder.path, "project");
  const at = (path: string) => join(root, path);
  const write = (path: string, content: string | Uint8Array) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  };
  mkdirSync(root);
  git(root, "init", "-q");
  for (const [path, content] of Object.entries(files)) write(path, content);
  const place = { root, agentDir: join(folder.path, agentFolder), sessionFile: at("live.jsonl") };
  const checkpoints = new Checkpoints(place);
  const writer = new FileWriter(root, place.agentDir);
  const ctx = { cwd: root, changeFiles: (changes) => writer.write(writer.locate(changes)) };
  return {
    ctx,
    root,
    at,
    write,
    place,
    checkpoints,
    read: (path: string) => readFileSync(at(path), "utf8"),
    record: (work: () => unknown) => record(checkpoints, work),
    async restore(span: string, direction = "back") {
      const plan = await planRestore(checkpoints, [{ span, direction }]);
      await applyPlan(checkpoints, plan, checkpoints.store.ledger.addSpan(), ctx);
      return { ...plan, kept: [...plan.kept.keys()].sort() };
    },
    async [Symbol.asyncDispose]() {
      await checkpoints.close();
      folder[Symbol.dispose]();
    },
  };
}

test("random changes are undone and redone exactly, whatever git would convert, and .git is untouched", async () => {
  await using p = project({
    ".gitattributes": "* text=auto eol=crlf ident filter=upper\n",
    a: "one\r\ntwo\n$Id$\n",
    "d/b": "b",
  });
  git(p.root, "add", "-A");
  git(p.root, "commit", "-qm", "start");
  appendFileSync(
    p.at(".git/config"),
    '[core]\nautocrlf = true\nfilemode = false\nfsmonitor = touch .git/ran\n[filter "upper"]\nclean = tr a-z A-Z\n',
  );
  const repository = treeOf(p.at(".git"), { times: true });

  const path = fc.constantFrom("a", "d", "d/b", "d/e/f", "a/g", "sp ace", ":(top)*", "-ü\n");
  const bytes = fc.oneof(fc.uint8Array(), fc.constantFrom("x\r\ny\n", "y\r\nx\n", ""));
  const clear = (target: string) => {
    for (const prefix of target.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/"))) {
      if (prefix === target || !lstatSync(p.at(prefix), { throwIfNoEntry: false })?.isDirectory())
        rmSync(p.at(prefix), { recursive: true, force: true });
    }
    mkdirSync(dirname(p.at(target)), { recursive: true });
  };
  const isFile = (target: string) => treeOf(p.root)[target]?.startsWith("10");
  const actions = {
    replace: ({ path, bytes }) => clear(path) ?? p.write(path, bytes),
    edit: ({ path, bytes }) => isFile(path) && p.write(path, bytes),
    remove: ({ path }) => clear(path),
    link: ({ path, other }) => clear(path) ?? symlinkSync(other, p.at(path)),
    chmod: ({ path, mode }) => isFile(path) && chmodSync(p.at(path), mode),
  };
  const change = fc.record({
    action: fc.constantFrom(...Object.keys(actions)),
    path,
    other: path,
    bytes,
    mode: fc.constantFrom(0o600, 0o644, 0o755, 0o664),
  });

  const property = fc.asyncProperty(
    fc.array(fc.array(change, { maxLength: 6 }), { minLength: 1, maxLength: 3 }),
    async (prompts) => {
      const [trees, spans] = [[treeOf(p.root)], []];
      for (const changes of prompts) {
        spans.push(await p.record(() => changes.map((each) => actions[each.action](each))));
        trees.push(treeOf(p.root));
      }
      const visits = [...spans.entries()].map(([index, span]) => ({
        span,
        direction: "forward",
        tree: trees[index + 1],
      }));
      for (const { span, direction, tree } of [
        ...visits.map(({ span }, index) => ({ span, direction: "back", tree: trees[index] })).reverse(),
        ...visits,
      ]) {
        expect(await p.restore(span, direction)).toMatchObject({ conflicts: [], kept: [] });
        expect(treeOf(p.root)).toEqual(tree);
      }
    },
  );
  await fc.assert(property, { seed: 9, numRuns: Number(process.env.RUNS ?? 30) });
  expect(treeOf(p.at(".git"), { times: true })).toEqual(repository);
});

test("ignored files are left alone, even when the rules changed, but a tracked one is covered", async () => {
  await using p = project({
    ".gitignore": ".env\n*.gen\n",
    ".env": "SECRET=1",
    "kept.gen": "old",
    "build/out": "built",
    "venv/.gitignore": "*\n",
    "venv/lib": "lib",
  });
  git(p.root, "add", "-f", "kept.gen");
  const before = treeOf(p.root);
  const span = await p.record(() => {
    p.write(".gitignore", "build/\n*.gen\n");
    p.write("kept.gen", "new");
    rmSync(p.at("venv/.gitignore"));
    for (const [path, text] of [
      ["cache/.gitignore", "*\n"],
      ["cache/data", "data"],
    ])
      p.write(path, text);
  });
  await p.restore(span);
  expect(treeOf(p.root)).toEqual({ ...before, "cache/.gitignore": expect.anything(), "cache/data": expect.anything() });
  await p.restore(span, "forward");
  expect(["build/out", ".env", "kept.gen"].map(p.read)).toEqual(["built", "SECRET=1", "new"]);
});

test.each([
  ["an empty folder", "", "empty/deep/new"],
  ["a folder of ignored files", "", "logs/new"],
  ["a folder that is no longer ignored", ": > .gitignore", "build/deep/new"],
  ["an ignored folder, once it is tracked", "git add -f build/deep/old", "build/deep/old"],
])("a change is seen in %s, although the list of files is kept between snapshots", async (_, first, path) => {
  await using p = project({ ".gitignore": "*.log\nbuild\n", "logs/a.log": "", "build/deep/old": "old" });
  mkdirSync(p.at("empty/deep"), { recursive: true });
  for (const command of ["", first]) {
    Bun.spawnSync(["sh", "-c", command], { cwd: p.root });
    await Bun.sleep(30);
    await p.checkpoints.snapshot();
  }
  const { changes } = await p.restore(await p.record(() => p.write(path, "new")));
  expect(changes.map((change) => change.path)).toEqual([path]);
});

test("one hunk of a change set can be reverted, and the revert reversed", async () => {
  await using p = project({ a: "1\n2\n3\n4\n5\n" });
  git(p.root, "add", "-A");
  git(p.root, "commit", "-qm", "start");
  p.write("a", "one\n2\n3\n4\nfive\n");
  const [{ change }] = await changedFiles(p.checkpoints, "uncommitted", []);
  const withoutHunk = { ...change.after, hash: p.checkpoints.store.putBlob(Buffer.from("1\n2\n3\n4\nfive\n")) };
  p.write("a", "one\n2\nlater\n4\nfive\n");

  const entries = new Map();
  const pi = { appendEntry: (type, data) => entries.set(type, data), sendMessage() {} };
  const ctx = { ...p.ctx, sessionManager: SessionManager.inMemory(), ui: { notify() {} } };
  await revert({ pi, ctx, checkpoints: p.checkpoints }, { ...change, before: withoutHunk }, "a hunk");
  expect(p.read("a")).toBe("1\n2\nlater\n4\nfive\n");
  await p.restore(entries.get("atomic.rewind").span);
  expect(p.read("a")).toBe("one\n2\nlater\n4\nfive\n");
});

test("a repository inside the project is covered", async () => {
  await using p = project({ "vendor/lib/a.txt": "old" });
  git(p.at("vendor/lib"), "init", "-q");
  await p.restore(await p.record(() => p.write("vendor/lib/a.txt", "new")));
  expect(p.read("vendor/lib/a.txt")).toBe("old");
});

test("a file over the limit is named and never touched", async () => {
  await using p = project({ "grows.bin": "small" });
  const span = await p.record(() => p.write("grows.bin", new Uint8Array(11 * 1024 * 1024)));
  expect(await p.restore(span)).toMatchObject({ changes: [], kept: ["grows.bin"] });
});

test("a restore never writes through a symlink that has taken a folder's place", async () => {
  await using p = project({ "src/a.txt": "old" });
  git(p.root, "add", "-A");
  const span = await p.record(() => p.write("src/a.txt", "new"));
  renameSync(p.at("src"), p.at("../outside"));
  symlinkSync("../outside", p.at("src"));
  expect((await p.restore(span)).kept).toEqual(["src/a.txt"]);
  expect(p.read("../outside/a.txt")).toBe("new");
});

test("the agent's own files are not rewound, even inside the repository", async () => {
  await using p = project({ "live.jsonl": "one\n" }, "project/.agent");
  const span = await p.record(() =>
    ["live.jsonl", ".agent/auth.json", "s/2026-01-01T00-00-00-000Z_x.jsonl"].map((path) => p.write(path, "two\n")),
  );
  expect((await p.restore(span)).changes).toEqual([]);
});

test("two sessions in one work tree share a store", async () => {
  await using p = project({ a: "1" });
  const other = new Checkpoints(p.place);
  const span = await p.record(async () => {
    p.write("a", "2");
    await Promise.all([other.snapshot(), p.checkpoints.snapshot()]);
    p.write("b", "3");
    await other.snapshot();
  });
  await other.close();
  await p.restore(span);
  expect([p.read("a"), existsSync(p.at("b"))]).toEqual(["1", false]);
});

test("pruning drops old checkpoints with their contents, and keeps the rest usable", async () => {
  await using p = project({ a: "1" });
  const old = await p.record(() => p.write("a", "2"));
  const [oldest] = (await planRestore(p.checkpoints, [{ span: old, direction: "back" }])).changes;
  const recent = await p.record(() => p.write("a", "3"));
  p.checkpoints.store.prune({ since: 0, count: 1, bytes: Number.POSITIVE_INFINITY });

  await expect(p.restore(old)).rejects.toThrow("That checkpoint is gone");
  expect(() => p.checkpoints.store.getBlob(oldest.after.hash)).toThrow();
  await p.restore(recent);
  expect(p.read("a")).toBe("2");
});

test("a linked work tree, whose .git is a file, is covered", async () => {
  await using p = project({ a: "1" });
  git(p.root, "add", "-A");
  git(p.root, "commit", "-qm", "start");
  git(p.root, "worktree", "add", "-q", "../linked");
  const linked = new Checkpoints({ ...p.place, root: p.at("../linked") });
  const span = await record(linked, () => p.write("../linked/new", "2"));
  const { changes } = await planRestore(linked, [{ span, direction: "back" }]);
  await linked.close();
  expect(changes).toMatchObject([{ path: "new", after: undefined }]);
});

test.each([1, 2, 3])(
  "a prompt in format %i can be undone, and a damaged store is named with the remedy",
  async (format) => {
    await using p = project();
    const folder = join(p.place.agentDir, "checkpoints");
    const path = join(folder, readdirSync(folder).sort()[0]);
    await p.checkpoints.close();
    writeFileSync(path, Bun.gunzipSync(readFileSync(fixture(`checkpoints-version-${format}.sqlite.gz`))));
    {
      // The fixture is older than checkpoints are kept.
      using database = new Database(path);
      database.run("UPDATE snapshots SET takenAt = ?", [Date.now()]);
      if (format > 1) database.run("UPDATE spans SET startedAt = ?", [Date.now()]);
    }
    const migrated = new Checkpoints(p.place);
    const [change] = await changesOf(migrated, { span: "span", direction: "forward" });
    p.write(change.path, "after\n");
    const { changes, conflicts } = await planRestore(migrated, [{ span: "span", direction: "back" }]);
    expect([changes.map(({ after }) => `${migrated.store.getBlob(after.hash)}`), conflicts]).toEqual([
      ["before\n"],
      [],
    ]);
    await migrated.close();

    writeFileSync(path, "damaged".repeat(100));
    expect(() => new CheckpointStore(path)).toThrow(/sqlite is damaged.*Delete it/);
  },
);

test.each([1, 3])("in format %i, a file that only stopped or began being ignored is left alone", async (format) => {
  await using p = project({ ".gitignore": ".env\n", ".env": "1", "a/.gitignore": "/own/\n", "a/own/b": "2", log: "3" });
  const span = await p.record(() => {
    for (const path of [".gitignore", "a/.gitignore", "new"]) p.write(path, "log\n");
  });
  if (format === 1) {
    const folder = join(p.place.agentDir, "checkpoints");
    using database = new Database(join(folder, readdirSync(folder).sort()[0]));
    database.run(
      "UPDATE snapshots SET ignored = NULL; UPDATE versions SET inode = NULL, bornMs = NULL, modifiedMs = NULL",
    );
  }
  const shown = (await changesOf(p.checkpoints, { span, direction: "forward" })).filter(({ doubt }) => !doubt);
  expect(shown.map(({ path }) => path).sort()).toEqual([".gitignore", "a/.gitignore", "new"]);
  await p.restore(span);
  expect(Object.keys(treeOf(p.root)).sort()).toEqual([".env", ".gitignore", "a/.gitignore", "a/own/b", "log"]);
});

test("a history that outgrows its room loses its oldest checkpoints, however recent they are", async () => {
  await using p = project();
  const { store } = p.checkpoints;
  const spans = [];
  for (let prompt = 0; prompt < 12; prompt++) {
    spans.push(await p.record(() => p.write("noise", crypto.getRandomValues(new Uint8Array(10_000)))));
  }
  const keptWithin = (bytes: number) => {
    store.prune({ since: 0, count: 40, bytes });
    return spans.filter((span) => store.ledger.startOf(span));
  };
  expect(keptWithin(120_000)).toEqual(spans);
  expect(keptWithin(60_000)).toEqual(spans.slice(-5));
});

test("files written after a crash are kept, and the rest of the cut-off work is undone", async () => {
  await using p = project({ agents: "1", users: "1" });
  const { ledger } = p.checkpoints.store;
  const span = ledger.addSpan();
  const command = ledger.beginCommand(span, await p.checkpoints.snapshot());
  const tick = (from = Date.now()) => until("the clock to tick", () => Date.now() > from + 30);
  p.write("agents", "2");
  await tick();
  ledger.updateCommand(command);
  await tick();
  p.write("users", "2");
  p.write("new", "2");
  expect((await p.restore(span)).kept).toEqual(["new", "users"]);
  expect(["agents", "users", "new"].map(p.read)).toEqual(["1", "2", "2"]);
});

test("contents that were damaged in the store are never restored", async () => {
  await using p = project({ a: "1" });
  const span = await p.record(() => p.write("a", "2"));
  const folder = join(p.place.agentDir, "checkpoints");
  using database = new Database(join(folder, readdirSync(folder).sort()[0]));
  database.run("UPDATE blobs SET data = ?", [Bun.zstdCompressSync("other")]);
  await expect(p.restore(span)).rejects.toThrow(/sqlite is damaged.*Delete it/);
  expect(p.read("a")).toBe("2");
});

test("an undo that 0.1 recorded in a session still leads back to its prompt's checkpoint", () => {
  const session = SessionManager.open(fixture("sessions/atomic-0.1-undone.jsonl"));
  const { fromId, span } = rewindOf(session.getLeafEntry());
  expect([span, spansOn(session.getBranch()), spansOn(session.getBranch(fromId))]).toEqual([
    "6f366ba9-1449-4f6a-b22b-1b039a499083",
    [],
    ["7815d20b-e0a5-4bd4-8e06-3eeb6142e22c"],
  ]);
});
