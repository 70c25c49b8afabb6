import { expect, test } from "bun:test";
import { createAskUserTool } from "../../src/tools/ask-user/ask-user-tool.ts";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { dialog, editorHolds, open } from "./drive.ts";

const database = {
  question: "Which database should the service use?",
  header: "Database",
  options: [
    { label: "SQLite", description: "One file, no server", preview: "```sql\nPRAGMA journal_mode = WAL;\n```" },
    { label: "PostgreSQL", description: "For many writers" },
  ],
};
const checks = {
  question: "Which checks should run?",
  header: "Checks",
  multiSelect: true,
  options: ["Lint", "Types", "Tests"].map((label) => ({ label, description: "" })),
};

function ask(...questions: object[]) {
  return call("ask_user_question", { questions });
}

test("the dialog takes an option with a note, several ticks, or the user's own words", async () => {
  using w = new Workspace();
  w.model.play([ask(database, checks), ask(database), { text: "thanks" }]);
  const t = await open(w, ["go"]);
  expect(await dialog(t, "Questions")).toMatchSnapshot();
  t.press("n");
  t.type("for now");
  t.press("enter", "2", "space", "3", "down");
  expect(await dialog(t, "Questions", "› 4. Next")).toMatchSnapshot();
  t.press("enter");
  await dialog(t, "Database");
  expect(w.model.last.result).toBe(
    '"Which database should the service use?"="PostgreSQL" (note: "for now")\n"Which checks should run?"="Lint, Tests"',
  );
  t.click(t.locate("Type something."));
  t.press("enter");
  t.type("none, 1 file");
  t.press("enter");
  await t.shows("thanks");
  expect(w.model.last.result).toEndWith('="none, 1 file"');
});

test("dismissing is no approval, and asking to chat ends the run", async () => {
  using w = new Workspace();
  w.model.play([ask(database), ask(checks)]);
  const t = await open(w, ["go"]);
  await dialog(t, "Database");
  t.press("escape");
  await dialog(t, "Checks");
  expect(w.model.last.result).toContain("approves none");
  t.press("up", "enter");
  await editorHolds(t, "");
  await t.hides("to stop");
  expect(w.model.requests).toHaveLength(2);
});

test("over RPC the questions are select records", async () => {
  using w = new Workspace();
  w.model.play([ask(database, checks)]);
  const rpc = new Rpc(w);
  const settled = rpc.prompt("go");
  for (const [index, value] of ["SQLite", "[ ] Types", "Next"].entries()) {
    const request = await until("a request", () => rpc.records.filter(({ method }) => method === "select")[index]);
    expect(request.options).toContain(value);
    rpc.write(JSON.stringify({ type: "extension_ui_response", id: request.id, value }));
  }
  await settled;
  expect(rpc.records.find(({ type }) => type === "tool_execution_end").result.details).toMatchObject({
    cancelled: false,
    answers: [
      { questionIndex: 0, kind: "option", answer: "SQLite", preview: database.options[0]!.preview },
      { questionIndex: 1, kind: "multi", selected: ["Types"] },
    ],
  });
});

test.each([
  ["no_ui", [database]],
  ["duplicate_question", [database, database]],
  ["duplicate_option_label", [{ ...checks, options: [...checks.options, { label: "lint", description: "" }] }]],
  ["reserved_label", [{ ...checks, options: [...checks.options, { label: "Other", description: "" }] }]],
])("%s is an error that the model can act on", async (error, questions) => {
  const tool = createAskUserTool({ environment: {} });
  const invocation = { toolCallId: "1", signal: new AbortController().signal, onUpdate() {} };
  expect(await tool.execute(tool.parse({ questions }), invocation)).toMatchObject({
    isError: true,
    details: { error },
  });
});

test("wrong counts are refused by name", () => {
  const tool = createAskUserTool({ environment: {} });
  expect(() => tool.parse({ questions: [] })).toThrow("questions");
  expect(() => tool.parse({ questions: [{ ...checks, options: [checks.options[0]] }] })).toThrow("questions.0.options");
});
