import { expect, test } from "bun:test";
import { Rpc } from "../support/rpc.ts";
import { call, header, jsonLines, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

const texts = (w: Workspace) => w.model.last.messages.map(({ text }) => text);

test("events come in the documented order", async () => {
  using w = new Workspace();
  const turn =
    "turn_start context context_with_system before_provider_headers before_provider_request after_provider_response";
  const order = `session_start resources_discover input before_agent_start agent_start
    ${turn} tool_execution_start tool_call tool_result tool_execution_end turn_end
    ${turn} turn_end agent_end agent_before_settle agent_settled session_shutdown`.split(/\s+/);
  install(
    w,
    "log",
    `for (const type of ${JSON.stringify([...new Set(order), "unknown"])}) pi.on(type, (event) => console.error(event.type));`,
  );
  const { stderr } = await w.run(["-p", "go"], [call("find", { paths: ["*"] })]);
  expect(stderr.trim().split("\n")).toEqual(order);
});

test("each handler sees what the one before it made of the prompt, the request and the answer", async () => {
  using w = new Workspace();
  for (const mark of ["A", "B"]) {
    install(
      w,
      mark,
      `pi.on("input", ({ text }) => ({ action: "transform", text: text + "${mark}" }));
       pi.on("before_agent_start", ({ systemPrompt }, ctx) => ({
         systemPrompt: systemPrompt === ctx.getSystemPrompt() ? systemPrompt + "${mark}" : "they differ",
         message: { customType: "t", content: "note ${mark}", display: false },
       }));
       pi.on("context", ({ messages }) => { messages.at(-1).content += " passing${mark}"; });
       pi.on("before_provider_request", ({ payload }) => ({ ...payload, marks: (payload.marks ?? "") + "${mark}" }));
       pi.on("message_end", ({ message }) =>
         message.role === "assistant" ? { message: { ...message, ...text(message.content[0].text + "${mark}") } } : undefined);`,
    );
  }
  const { stdout } = await w.run(["-p", "go"], [{ text: "answer" }]);
  expect(texts(w).join("|")).toMatch(/goAB\W+note A\W+note B passingA passingB$/);
  expect([w.model.last.system.slice(-2), JSON.parse(w.model.last.raw).marks, stdout]).toEqual([
    "AB",
    "AB",
    "answerAB\n",
  ]);
  const stored = w.text(w.sessionFiles()[0]!);
  expect([stored.includes("answerAB"), stored.includes("passing")]).toEqual([true, false]);
});

test("a message that a context handler keeps and changes in place is sent as it is now", async () => {
  using w = new Workspace();
  install(
    w,
    "window",
    `const note = { role: "user", content: "", timestamp: 0 };
     pi.on("context", ({ messages }) => {
       note.content = messages.length + " so far";
       return { messages: [note, ...messages.slice(1).slice(-2)] };
     });`,
  );
  await w.run(["-p", "go"], [call("find", { paths: ["a"] }), call("find", { paths: ["b"] })]);
  expect(w.model.requests.map(({ messages }) => messages[0].text)).toEqual(["1 so far", "3 so far", "5 so far"]);
});

test("handled input starts no run", async () => {
  using w = new Workspace();
  install(w, "a", 'pi.on("input", () => ({ action: "handled" }));');
  install(w, "b", 'pi.on("input", () => console.error("reached"));');
  expect(await w.run(["-p", "go"])).toMatchObject({ code: 0, stderr: "" });
  expect(w.model.requests).toEqual([]);
});

test("a guard may rewrite a call, and new content drops the data that described the old", async () => {
  using w = new Workspace();
  install(
    w,
    "a",
    `pi.registerTool({ name: "echo", description: "d", parameters: { type: "object" },
       execute: (_id, { say }) => ({ ...text(say), structuredContent: { say } }) });
     pi.on("tool_call", ({ input }) => { input.say += " changed"; });
     pi.on("tool_result", ({ content }) => text(content[0].text.toUpperCase()));
     pi.on("tool_result", (event) => text(event.content[0].text + " " + event.structuredContent));`,
  );
  expect(await w.tool("echo", { say: "hi" })).toBe("HI CHANGED undefined");
});

test("a path guard sees every file of one edit, and one block stops them all", async () => {
  using w = new Workspace();
  install(
    w,
    "guard",
    `pi.on("tool_call", ({ toolName, input }) => {
       if (toolName === "edit" && input.path.includes("secret")) return { block: true, reason: "protected" };
     });`,
  );
  const files = ["a.txt", "secret.txt"];
  for (const path of files) w.write(path, "old\n");
  const editBoth = ({ messages }) => {
    const sections = messages
      .filter(({ role }) => role === "tool")
      .map(({ text }) => `${header(text)}\nreplace 1..1:\n+new`);
    return call("edit", { input: sections.join("\n") });
  };
  await w.run(["-p", "go"], [...files.map((path) => call("read", { path })), editBoth]);
  expect([w.model.last.result, ...files.map((path) => w.text(path))]).toEqual([
    expect.stringContaining("protected"),
    "old\n",
    "old\n",
  ]);
});

test("a guard sees each path of a search, and its changes to the other arguments count", async () => {
  using w = new Workspace();
  install(
    w,
    "guard",
    `pi.on("tool_call", ({ input }) => {
       input.pattern = "kept";
       if (input.path.includes("secret")) return { block: true, reason: "protected" };
     });`,
  );
  for (const path of ["a.txt", "secret.txt"]) w.write(path, "kept\n");
  expect(await w.tool("search", { pattern: "absent", paths: ["a.txt", "secret.txt"] })).toBe("protected");
  expect(await w.tool("search", { pattern: "absent", paths: ["a.txt"] })).toContain("1:kept");
});

test.each([
  "{ compaction: { summary: 'ask0', firstKeptEntryId: preparation.firstKeptEntryId, tokensBefore: 1 } }",
  "{ compactedText: preparation.region.lines.find((line) => line.includes('ask0')) }",
])("a compaction hook may answer %s", async (answer) => {
  using w = new Workspace();
  install(w, "compact", `pi.on("session_before_compact", ({ preparation }) => (${answer}));`);
  const rpc = new Rpc(w);
  w.model.play(({ index }) => ({ text: `answer${index}\n`.repeat(40) }));
  for (const index of [0, 1, 2]) await rpc.prompt(`ask${index}`);
  await rpc.send("compact");
  await rpc.prompt("ask3");
  expect(texts(w).join().match(/ask\d/g)).toEqual(["ask0", "ask2", "ask3"]);
});

test("a boundary handler sees the proposal before it, and one more request follows", async () => {
  using w = new Workspace();
  install(
    w,
    "redo",
    `const stop = pi.on("turn_end", ({ messageEntryId }) => {
       stop();
       return { entries: [{ type: "context_edit", targetId: messageEntryId, replacement: null }], continue: true };
     });
     pi.on("turn_end", ({ entries, context }) => {
       const content = "last: " + context.llmMessages.at(-1).role + " " + context.canContinue;
       if (entries.length > 0) return { entries: [...entries, { type: "custom_message", customType: "t", content, display: false }] };
     });`,
  );
  expect(await w.run(["-p", "go"], [{ text: "DRAFT" }, { text: "final" }])).toMatchObject({
    stdout: "final\n",
    stderr: "",
  });
  expect(texts(w).join("|")).toMatch(/go\W+last: user true$/);
  expect(w.text(w.sessionFiles()[0]!)).toContain("DRAFT");
});

test("before settling, a handler may compact and go on", async () => {
  using w = new Workspace();
  install(
    w,
    "again",
    `const stop = pi.on("agent_before_settle", () => {
       stop();
       return { entries: [{ type: "compaction", summary: "SUMMARY", firstKeptEntryId: null }], continue: true };
     });`,
  );
  expect((await w.run(["-p", "go"], [{ text: "one" }, { text: "two" }])).stdout).toBe("two\n");
  expect(texts(w)).toEqual([expect.stringContaining("SUMMARY")]);
  expect(w.model.last.system).toBe(w.model.requests[0]!.system);
});

test.each([
  [
    '{ entries: [{ type: "custom", customType: "t" }, { type: "context_edit", targetId: "nope", replacement: null }], continue: true }',
    "entries[1]",
  ],
  ["{ continue: true }", "Cannot continue"],
])("the proposal %s is reported, stores nothing and ends the run", async (proposal, report) => {
  using w = new Workspace();
  install(w, "bad", `pi.on("turn_end", () => (${proposal}));`);
  expect((await w.run(["-p", "go"])).stderr).toContain(report);
  expect(w.model.requests).toHaveLength(1);
  expect(jsonLines(w.text(w.sessionFiles()[0]!)).filter(({ customType }) => customType === "t")).toEqual([]);
});
