import { expect, test } from "bun:test";
import { formatReply, parseReply } from "../bench/trial/reply.ts";
import { tasks } from "../bench/trial/tasks.ts";
import { measure, PRICES } from "../bench/trial/usage.ts";
import { call, Workspace } from "./support/workspace.ts";

test("a player's reply holds text, JSON arguments and raw strings at any depth", () => {
  const reply = parseReply(
    'On it.\n%%call edit {"path": "a"}\n%%arg edits.0.oldText\n@@ "a"\\n\nb\n\n%%arg edits.0.newText\n%%call ls\n',
  );
  expect(reply).toEqual({
    text: "On it.",
    calls: [
      { name: "edit", args: { path: "a", edits: [{ oldText: '@@ "a"\\n\nb\n', newText: "" }] } },
      { name: "ls", args: {} },
    ],
  });
  expect(parseReply(formatReply(reply))).toEqual(reply);
});

test.each([
  ["\n", "empty"],
  ["%%call read {path}", "not JSON"],
  ["%%arg path\na", "cannot read"],
  ["%%call read\n%%arg path a", "cannot read"],
])("the reply %j is refused", (source, message) => {
  expect(() => parseReply(source)).toThrow(message);
});

test("each set has four JavaScript and four Python tasks, and no name is used twice", () => {
  const sizes = Object.values(Object.groupBy(tasks, ({ set, project }) => set + project.source));
  expect(sizes.map((group) => group!.length)).toEqual([4, 4, 4, 4, 4, 4]);
  expect(new Set(tasks.map(({ name }) => name)).size).toBe(24);
});

test("tokens are counted by source, and a repeated prefix is priced as cached", async () => {
  using w = new Workspace();
  const replies = [call("bash", { command: "yes word | head -100 | xargs" }), { text: "done" }];
  await w.run(["-p", "go"], replies);
  const exchanges = w.model.requests.map((request, n) => ({ request, reply: replies[n] }));
  const first = measure(exchanges.slice(0, 1));
  const both = measure(exchanges);

  expect(both.inputBySource["system prompt"]).toBe(2 * first.inputBySource["system prompt"]);
  expect(both.inputBySource["results of bash"]).toBeWithin(100, 130);
  const written = both.input - first.input;
  expect(both.cost * 1e6).toBeCloseTo(
    first.input * PRICES.cacheRead + written * PRICES.cacheWrite + both.output * PRICES.output,
  );
});
