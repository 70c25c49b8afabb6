import { expect, spyOn, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { projectSessionDir } from "../../src/runtime/session/catalog/locations.ts";
import { searchSessions } from "../../src/runtime/session/catalog/search.ts";
import { exportJsonl } from "../../src/runtime/session/export/export-session.ts";
import { SessionStore } from "../../src/runtime/session/session-store.ts";
import { NO_SECRETS } from "../support/secrets.ts";
import { contextTexts, exchange, fixture, linesOf, scratch, toolTurn } from "./support.ts";

function storage() {
  const folder = scratch();
  const agentDir = `${folder.path}/agent`;
  const storeOf = (project: string, options = {}) =>
    new SessionStore({ cwd: `${folder.path}/${project}`, agentDir, ...options });
  let clock = 1_000_000;
  const add = (store: SessionStore, options: object, fill = (session) => exchange(session, "hello")) => {
    const session = store.create(options);
    fill(session);
    session.close();
    clock += 10;
    utimesSync(session.getSessionFile()!, clock, clock);
    return session;
  };
  return { ...folder, agentDir, storeOf, add };
}

test("-c takes this project's newest session, never an internal one, a stray file or a project that shares its folder", () => {
  using s = storage();
  s.add(s.storeOf("a/b"), { id: "older" });
  const wanted = s.add(s.storeOf("a/b"), { id: "wanted" });
  s.add(s.storeOf("a/b"), { id: "child", internal: true });
  s.add(s.storeOf("a-b"), { id: "neighbour" });
  writeFileSync(`${wanted.getSessionDir()}/stray.jsonl`, "not a session");
  expect(s.storeOf("a/b").continueRecent().getSessionId()).toBe("wanted");
  expect(s.storeOf("a/b").open("child").getSessionId()).toBe("child");
  expect(s.storeOf("empty").continueRecent().getEntries()).toEqual([]);
});

test("an exact id beats a prefix, this project beats the others, and an ambiguous prefix is refused", () => {
  using s = storage();
  const store = s.storeOf("here");
  for (const id of ["abc-1", "abc-2", "def-1"]) s.add(store, { id });
  for (const id of ["abc", "def-2", "xyz-1"]) s.add(s.storeOf("there"), { id });
  expect(["abc", "DEF", "xyz"].map((reference) => store.locate(reference).split("_").at(-1))).toEqual([
    "abc.jsonl",
    "def-1.jsonl",
    "xyz-1.jsonl",
  ]);
  expect(() => store.locate("abc-")).toThrow("2 sessions have an id that starts with");
  expect(() => store.locate("nothing")).toThrow("No session has the id");
  expect(() => store.create({ id: "../escape" })).toThrow("cannot be a session id");
});

test("a path too long for one folder name still gets a folder of its own", () => {
  const [a, b] = ["a", "b"].map(
    (start) =>
      projectSessionDir(`/${start}${"/日本語".repeat(60)}`, "/agent")
        .split("/")
        .at(-1)!,
  );
  expect(a).not.toBe(b);
  expect(Buffer.byteLength(a)).toBeLessThanOrEqual(255);
});

test("a listing finds a name anywhere in a file without parsing the file, and notices changes", async () => {
  using s = storage();
  const store = s.storeOf("p");
  const session = s.add(store, { id: "long" }, (session) => {
    for (let turn = 0; turn < 200; turn++)
      exchange(session, `question ${turn}`) && turn === 100 && session.appendSessionInfo("Named midway");
  });
  s.add(store, { internal: true });
  s.add(s.storeOf("other"), {});

  const parse = spyOn(JSON, "parse");
  const listed = await store.list("project").finally(() => expect(parse.mock.calls.length).toBeLessThan(10));
  parse.mockRestore();
  expect(listed).toEqual([
    expect.objectContaining({ id: "long", name: "Named midway", firstMessage: "question 0", messageCount: 400 }),
  ]);
  expect(await store.list("project")).toEqual(listed);
  expect(await store.list("all")).toHaveLength(2);

  store.rename(session.getSessionFile()!, "Renamed");
  expect((await store.list("project"))[0]!.name).toBe("Renamed");
  for (const name of readdirSync(`${s.agentDir}/cache/sessions`))
    writeFileSync(`${s.agentDir}/cache/sessions/${name}`, "{broken");
  expect((await store.list("project"))[0]!.name).toBe("Renamed");
});

test("a search matches what was said, in any message and letter case, and not the file's own syntax", async () => {
  using s = storage();
  const store = s.storeOf("p");
  s.add(store, { id: "billing" }, (session) => [
    exchange(session, "Fix the Billing table"),
    exchange(session, "go on", "Open C:\\Ünï and\nretry it"),
  ]);
  s.add(store, { id: "logs" }, (session) => [
    exchange(session, "table of contents"),
    toolTurn(session, "bash", {}, "billing"),
  ]);
  const sessions = await store.list("all");
  const found = async (query: string) =>
    (await Array.fromAsync(searchSessions(sessions, query))).map(({ session }) => session.id).sort();

  expect(await found("table")).toEqual(["billing", "logs"]);
  for (const query of ["billing", "retry TABLE", "c:\\ünï", '"and retry"'])
    expect(await found(query)).toEqual(["billing"]);
  for (const query of ["assistant", "parentId", '"table retry"', "(["]) expect(await found(query)).toEqual([]);
});

test("an open session cannot be deleted, and a closed one leaves nothing behind", () => {
  using s = storage();
  const store = s.storeOf("p");
  const session = store.create();
  exchange(session, "hello");
  expect(() => store.delete(session.getSessionFile()!)).toThrow("open in another atomic");
  session.close();
  store.delete(session.getSessionFile()!);
  expect(readdirSync(session.getSessionDir())).toEqual([]);
});

test("--fork copies every branch into this project, even of a session that is open", () => {
  using s = storage();
  const store = s.storeOf("p");
  const source = store.import(fixture("pi/session.jsonl"));
  const fork = s.storeOf("q").fork(source.getSessionId());
  expect(fork.getEntries()).toEqual(source.getEntries());
  expect(fork.getHeader()).toMatchObject({ cwd: `${s.path}/q`, parentSession: source.getSessionFile() });
});

test("an export holds the active branch, name and labels; importing keeps its id, and only once", () => {
  using s = storage();
  mkdirSync(`${s.path}/p`);
  const session = s.add(s.storeOf("p"), { id: "trip" }, (session) => {
    const first = exchange(session, "one");
    exchange(session, "abandoned");
    session.appendSessionInfo("A name");
    session.appendLabelChange(first, "mark");
    session.branch(first);
    exchange(session, "two");
  });
  const path = exportJsonl(session, NO_SECRETS, `${s.path}/out.jsonl`);
  expect(JSON.parse(linesOf(path)[0]!)).toMatchObject({
    version: 4,
    id: "trip",
    createdAt: session.getHeader().timestamp,
  });
  expect(() => exportJsonl(session, NO_SECRETS, session.getSessionFile())).toThrow("would destroy");
  expect(() => s.storeOf("p").import(path)).toThrow("already stored");

  const imported = s.storeOf("elsewhere", { agentDir: `${s.path}/second` }).import(path);
  expect([imported.getSessionId(), imported.getSessionName(), imported.getLabel(imported.getBranch()[1]!.id)]).toEqual([
    "trip",
    "A name",
    "mark",
  ]);
  expect([contextTexts(imported), imported.getHeader().version]).toEqual([["one", "re: one", "two", "re: two"], 3]);
});

test("an imported id cannot lead outside storage, and with --no-session nothing is stored", () => {
  using s = storage();
  writeFileSync(
    `${s.path}/in.jsonl`,
    readFileSync(fixture("sessions/version-2.jsonl"), "utf8").replace('"v2"', '"/../../../../out"'),
  );
  exchange(s.storeOf("p", { persist: false }).import(`${s.path}/in.jsonl`), "more");
  expect(existsSync(s.agentDir)).toBe(false);
  expect(s.storeOf("p").import(`${s.path}/in.jsonl`).getSessionDir()).toBe(
    projectSessionDir(`${s.path}/p`, s.agentDir),
  );
});
