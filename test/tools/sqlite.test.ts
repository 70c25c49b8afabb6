import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { Toolbox } from "./toolbox.ts";

function withDatabase(): Toolbox {
  const box = new Toolbox();
  using database = new Database(box.path("a.db"));
  database.run(`
    PRAGMA synchronous = OFF;
    CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT UNIQUE ON CONFLICT REPLACE DEFAULT 'nobody', big INTEGER, photo BLOB);
    INSERT INTO users VALUES (1, 'Ada', 9007199254740993, x'0102'), (2, '20% off & more', 0, NULL), (3, 'Cy', 0, NULL);
    CREATE TABLE "odd "" name" (key PRIMARY KEY, value);
    INSERT INTO "odd "" name" VALUES (7, 'seven'), ('a:b', 'text');
    CREATE TABLE pairs (a, b, PRIMARY KEY (a, b));`);
  return box;
}

function rowsOf(box: Toolbox, sql: string): unknown[][] {
  using database = new Database(box.path("a.db"));
  return database.query(sql).values();
}

test.each([
  ["a.db", '{"table":"odd \\" name","rows":2}\n{"table":"pairs","rows":0}\n{"table":"users","rows":3}'],
  ["a.db:users:1", '{"id":1,"name":"Ada","big":9007199254740993,"photo":"<blob, 2 bytes>"}'],
  ['a.db:odd " name:7', '{"key":7,"value":"seven"}'],
  ['a.db:odd " name?id=a:b', '{"key":"a:b","value":"text"}'],
  ["a.db:pairs", "CREATE TABLE pairs (a, b, PRIMARY KEY (a, b))"],
  [
    "a.db:users?where=id>1&order=id:desc&limit=1",
    '{"id":3,"name":"Cy","big":0,"photo":null}\n[There are more than these 1. Continue with offset=1.]',
  ],
  ["a.db?q=SELECT id + 1 AS n FROM users WHERE name LIKE '%20%';", '{"n":3}'],
  ["a.db?q=SELECT%20count(*)%20AS%20n%20FROM%20users", '{"n":3}'],
  ["a.db?q=SELECT a.id, b.id FROM users a JOIN users b ON b.id = a.id + 2; -- a pair", '{"id":1,"id:1":3}'],
  ["a.db?q=SELECT '--;' AS \"it's\" FROM users ORDER BY id LIMIT 1", '{"it\'s":"--;"}'],
  ["a.db?q=SELECT id FROM users ORDER BY id DESC", '{"id":3}\n{"id":2}\n{"id":1}'],
])("read %s", async (path, rows) => {
  using box = withDatabase();
  expect(await box.read(path)).toBe(rows);
});

test("reading changes nothing, whatever the query", async () => {
  using box = withDatabase();
  const before = box.bytes("a.db");
  const queries = [
    "?q=DELETE FROM users",
    "?q=WITH x AS (SELECT 1) DELETE FROM users",
    "?q=SELECT 1; DROP TABLE users",
    "?q=ATTACH 'b.db' AS b",
    "?q=SELECT * FROM sqlite_master",
    ":users?where=1); DELETE FROM users; --",
    ":users?limit=-1",
    ":users?colour=red",
    ":gone",
    ":users:9",
    ":pairs:1",
  ];
  const outcomes = await Promise.all(queries.map((query) => box.call("read", { path: `a.db${query}` })));
  expect(outcomes.filter(({ isError, text }) => !isError || !text.startsWith("a.db: "))).toEqual([]);
  expect(box.bytes("a.db")).toEqual(before);
});

test("reading a database in WAL mode leaves no files, and sees what an open connection has written", async () => {
  using box = withDatabase();
  rowsOf(box, "PRAGMA journal_mode = WAL");
  const before = box.bytes("a.db");
  expect(await box.read("a.db:users:1")).toContain("Ada");
  expect([readdirSync(box.cwd), box.bytes("a.db")]).toEqual([["a.db"], before]);

  using application = new Database(box.path("a.db"));
  application.run("UPDATE users SET name = 'Grace' WHERE id = 1");
  expect(await box.read("a.db:users:1")).toContain("Grace");
});

test("a row for a database that is missing does not become a file", async () => {
  using box = new Toolbox();
  expect((await box.write("a.db:users", "{}")).text).toContain("a.db does not exist");
  expect(readdirSync(box.cwd)).toEqual([]);
});

test("a query without end is cut off, or can be aborted", async () => {
  using box = withDatabase();
  const endless = "a.db?q=WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT";
  expect((await box.read(`${endless} i FROM n`)).split("\n")).toHaveLength(1_001);
  expect(
    (await box.call("read", { path: `${endless} max(i) FROM n` }, { signal: AbortSignal.timeout(50) })).isError,
  ).toBe(true);
});

test("write inserts, updates and deletes one row", async () => {
  using box = withDatabase();
  await box.read("a.db:users");
  await box.write("a.db:users", '{name: "x\'); DROP TABLE users; --", /* JSON5 */}');
  await box.write("a.db:users", "{}");
  await box.write("a.db:users:2", '{"name": "Bo"}');
  await box.write("a.db:users:3", "");
  expect(rowsOf(box, "SELECT id, name FROM users ORDER BY id")).toEqual([
    [1, "Ada"],
    [2, "Bo"],
    [4, "x'); DROP TABLE users; --"],
    [5, "nobody"],
  ]);
  expect((await box.call("search", { pattern: "seven|Bo", paths: "a.db" })).details.files).toEqual([
    'a.db:odd " name',
    "a.db:users",
  ]);
});

test.each([
  ["a.db", "text", "takes a.db:table"],
  ["a.db:users?where=1", "{}", "takes a.db:table"],
  ["a.db:users", "", "one JSON object"],
  ["a.db:users", '{"name": ["nested"]}', "one JSON object"],
  ["a.db:users", '{"age": 1}', "no column age"],
  ["a.db:users", '{"big": 9007199254740993}', "as a string"],
  ["a.db:users:2", '{"name": "Ada"}', "UNIQUE"],
  ["a.db:users:2 OR 1=1", "", "no row"],
  ["a.db:users:2", '{"photo": "<blob, 2 bytes>"}', "stands for a blob"],
  ["a.db:users", '{"photo": "<blob, 2 bytes>"}', "stands for a blob"],
  ["a.db:users:2", "{}", "at least one column"],
])("write %s %s is refused", async (path, content, advice) => {
  using box = withDatabase();
  await box.read("a.db:users");
  const before = box.bytes("a.db");
  expect((await box.write(path, content)).text).toContain(advice);
  expect(box.bytes("a.db")).toEqual(before);
});

test("a row that is read and written back keeps its blob and its large number", async () => {
  using box = withDatabase();
  await box.write("a.db:users:1", (await box.read("a.db:users:1")).replace("Ada", "Eve"));
  expect(rowsOf(box, "SELECT name, quote(big), quote(photo) FROM users WHERE id = 1")).toEqual([
    ["Eve", "9007199254740993", "X'0102'"],
  ]);
});

test("a row changes only once it has been seen as it is", async () => {
  using box = withDatabase();
  await box.read("a.db:users:3");
  rowsOf(box, "UPDATE users SET name = 'theirs' WHERE id = 3");
  expect((await box.write("a.db:users:3", "")).text).toContain('"name":"theirs"');
  expect((await box.write("a.db:users:3", "{big: 1}")).text).toBe("Updated row 3 of users.");
  expect((await box.write("a.db:users:3", "")).text).toBe("Deleted row 3 of users.");
});

test("a blob that was replaced by another of its size is an unseen change", async () => {
  using box = withDatabase();
  expect(await box.read("a.db:users:1")).toEndWith('"photo":"<blob, 2 bytes>"}');
  rowsOf(box, "UPDATE users SET photo = x'0304' WHERE id = 1");
  expect((await box.write("a.db:users:1", "")).text).toContain('"<blob, 2 bytes>"}. If it should still change');
  expect((await box.write("a.db:users:1", "")).text).toBe("Deleted row 1 of users.");
});

test("foreign keys hold", async () => {
  using box = withDatabase();
  rowsOf(box, "CREATE TABLE orders (buyer REFERENCES users ON DELETE CASCADE, seller REFERENCES users)");
  rowsOf(box, "INSERT INTO orders VALUES (2, 3)");
  await box.read("a.db:users");
  expect((await box.write("a.db:orders", "{buyer: 9}")).text).toContain("FOREIGN KEY");
  expect((await box.write("a.db:users:3", "")).text).toContain("FOREIGN KEY");
  expect((await box.write("a.db:users:2", "")).text).toContain("changed 1 other row");
  expect(rowsOf(box, "SELECT * FROM orders")).toEqual([]);
});
