import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Toolbox } from "./toolbox.ts";

const STORED = readFileSync(join(import.meta.dir, "../fixtures/todos/0a1b2c3d.md"), "utf8");
const FILE = ".atomic/todos/0a1b2c3d.md";
const todo = (box: Toolbox, action: string, fields = {}) => box.call("todo", { action, ...fields });

test("a task is created, claimed, added to, closed and deleted", async () => {
  using box = new Toolbox();
  const { id } = JSON.parse((await todo(box, "create", { title: "Ship", tags: ["a"], body: "One" })).text);
  expect(id).toMatch(/^TODO-[0-9a-f]{8}$/);
  await todo(box, "claim", { id });
  expect(JSON.parse((await todo(box, "list")).text)).toMatchObject({
    assigned: [{ id, assigned_to_session: "session-1" }],
    open: [],
  });
  await todo(box, "append", { id: `#${id.slice(5)}`, body: "Two" });
  await todo(box, "update", { id: id.slice(5), status: "done" });
  expect(JSON.parse((await todo(box, "get", { id })).text)).toEqual({
    id,
    title: "Ship",
    tags: ["a"],
    status: "done",
    created_at: expect.any(String),
    body: "One\n\nTwo",
  });
  expect([(await todo(box, "list")).details.todos.length, (await todo(box, "list-all")).details.todos.length]).toEqual([
    0, 1,
  ]);
  await todo(box, "delete", { id });
  expect((await todo(box, "get", { id })).details.error).toContain("does not exist");
});

test.each([STORED, `\ufeff${STORED.replaceAll("\n", "\r\n")}`])(
  "a stored task opens whole, and another session's claim needs force (%#)",
  async (text) => {
    using box = new Toolbox({ [FILE]: text });
    for (const action of ["claim", "release"])
      expect((await todo(box, action, { id: "0a1b2c3d" })).text).toContain("Pass force");
    await todo(box, "claim", { id: "0a1b2c3d", force: true });
    expect(box.text(FILE)).toBe(STORED.replace("other-session", "session-1"));
  },
);

test("a lock holds until it is stale", async () => {
  using box = new Toolbox({ [FILE]: STORED });
  const lock = box.path(".atomic/todos/0a1b2c3d.lock");
  mkdirSync(lock);
  const deleting = todo(box, "delete", { id: "0a1b2c3d" });
  await Bun.sleep(50);
  expect(box.text(FILE)).toBe(STORED);
  utimesSync(lock, 0, 0);
  expect((await deleting).isError).toBe(false);
});

test("a broken file is named and never overwritten, and an id is never a path", async () => {
  using box = new Toolbox({ [FILE]: "{ broken\n\nNotes" });
  for (const action of ["list", "update"])
    expect((await todo(box, action, { id: "0a1b2c3d" })).text).toContain(`${FILE} must start with`);
  expect(box.text(FILE)).toBe("{ broken\n\nNotes");
  expect((await todo(box, "delete", { id: "../../x" })).text).toContain("needs an id");
});
