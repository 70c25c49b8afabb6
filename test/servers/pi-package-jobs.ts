// The main job of each package in the table of docs/pi-compatibility.md. Each must pass in pi and in atomic.

import { expect } from "bun:test";
import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Rpc } from "../support/rpc.ts";
import { TestTerminal } from "../support/terminal.ts";
import { call, until, type Workspace } from "../support/workspace.ts";

const piFile = (w: Workspace, path: string, content: object | string) =>
  w.write(join(w.home, ".pi/agent", path), typeof content === "string" ? content : JSON.stringify(content));

const results = (w: Workspace) => w.model.last.messages.filter(({ role }) => role === "tool").map(({ text }) => text);

async function print(w: Workspace, script, prompt = "go") {
  const outcome = await w.run(["-p", prompt], script);
  expect(outcome).toMatchObject({ code: 0 });
  return outcome;
}

async function resultOf(w: Workspace, ...calls) {
  await print(w, calls);
  return w.model.last.result;
}

async function terminal(w: Workspace) {
  const screen = new TestTerminal(w, [], { rows: 50 });
  await screen.ready();
  // pi draws its editor before its extensions have started.
  await screen.submit("hello");
  await screen.shows("done");
  return screen;
}

/** The parent calls `delegate`. The child reads a file, and the parent must hear what is in it. */
async function delegates(w: Workspace, delegate) {
  w.write("notes.txt", "needle-42");
  let heard = false;
  w.model.play(({ messages, result, index }) => {
    if (index === 0) return delegate;
    const isChild = messages[0].text !== "go";
    if (isChild) return result ? { text: `found ${result}` } : call("read", { path: "notes.txt" });
    heard ||= messages.some(({ text }) => /found.*needle-42/s.test(text));
    return { text: "done" };
  });
  // A report from the background may wait for the user's next prompt.
  const rpc = new Rpc(w);
  for (let tries = 0; !heard && tries < 20; tries++) {
    await rpc.prompt("go");
    if (!heard) await Bun.sleep(1_000);
  }
  expect(heard).toBe(true);
}

async function followsTheme(w: Workspace) {
  const probe =
    'export default (pi) => pi.registerCommand("which", { handler: (_, { ui }) => ui.notify("theme=" + ui.theme.name) })';
  piFile(w, "extensions/which.ts", probe);
  const screen = await terminal(w);
  await screen.submit("/which");
  await screen.shows("theme=light");
}

function runProgram(w: Workspace, script: string, ...args: string[]) {
  return Bun.spawn([process.execPath, script, ...args], { cwd: w.project, env: w.env, stdin: "pipe", stderr: "pipe" });
}

async function storedSessions(w: Workspace) {
  await print(w, [{ text: "the answer" }]);
  const folder = join(w.home, w.agent[0] === "pi" ? ".pi" : ".atomic", "agent/sessions");
  return { folder, file: [...new Bun.Glob("*/*.jsonl").scanSync({ cwd: folder, absolute: true })][0] };
}

export const JOBS: Record<string, (w: Workspace, root: string) => Promise<void>> = {
  async "@gotgenes/pi-permission-system"(w) {
    const permission = {
      "*": "allow",
      path: { "*": "allow", "*.key": "deny" },
      bash: { "*": "allow", "rm *": "deny" },
    };
    piFile(w, "extensions/pi-permission-system/config.json", { permission });
    w.write("a.key", "hidden");
    await resultOf(
      w,
      call("bash", { command: "echo allowed" }),
      call("bash", { command: "rm a.key" }),
      call("read", { path: "a.key" }),
    );
    expect(results(w)).toEqual(
      [/^allowed/, /not permitted|denied/i, /not permitted|denied/i].map(expect.stringMatching),
    );
    expect(w.text("a.key")).toBe("hidden");
  },
  "@tintinweb/pi-subagents": (w) =>
    delegates(
      w,
      call("Agent", {
        prompt: "Read",
        description: "Read",
        subagent_type: "general-purpose",
        run_in_background: false,
      }),
    ),
  "@baochunli/pi-collaborating-agents": (w) => delegates(w, call("subagent", { task: "Read", sessionControl: false })),
  "pi-subagents": (w) => delegates(w, call("subagent", { agent: "delegate", task: "Read", async: false })),
  async "pi-mcp-adapter"(w) {
    const args = [join(import.meta.dir, "../mcp/fake-server.ts")];
    piFile(w, "mcp.json", { mcpServers: { own: { command: process.execPath, args } } });
    const twice = call("mcp", { tool: "own_twice", args: '{"n":21}' });
    expect(await resultOf(w, call("mcp", { connect: "own" }), twice)).toContain("twice=42");
  },
  async "pi-web-access"(w) {
    const page = `<title>Page</title><article><h1>Page</h1>${"<p>The needle is in this long paragraph.</p>".repeat(30)}</article>`;
    await using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: () => new Response(`<html><body>${page}</body></html>`, { headers: { "content-type": "text/html" } }),
    });
    for (const path of ["web-search.json", "../web-search.json"])
      piFile(w, path, { ssrf: { allowRanges: ["127.0.0.1/32"] } });
    expect(await resultOf(w, call("fetch_content", { url: server.url.href }))).toContain("The needle");
  },
  async "pi-mermaid"(w) {
    const screen = await terminal(w);
    w.model.play([{ text: "```mermaid\ngraph LR\n  Alpha --> Beta\n```" }]);
    await screen.submit("draw");
    await screen.shows(/│ +Alpha +├─+►│ +Beta/);
  },
  async "pi-markdown-preview"(w) {
    await resultOf(
      w,
      call("preview_export", { format: "html", source: "markdown", markdown: "**bold**", outputPath: "a.html" }),
    );
    expect(w.text("a.html")).toContain("<strong>bold</strong>");
  },
  async "pi-prompt-template-model"(w) {
    piFile(w, "prompts/quick.md", "---\nmodel: scripted/other\n---\nCheck $@");
    // It polls for the run to begin, and would miss one that ends at once.
    w.model.play([{ text: "done", chunkDelayMs: 100 }]);
    await new Rpc(w).prompt("/quick this");
    expect([JSON.parse(w.model.last.raw).model, w.model.last.messages.at(-1).text]).toEqual(["other", "Check this"]);
  },
  async "@aliou/pi-processes"(w) {
    const output = async ({ result }) => {
      await until("the process", () => readdirSync(w.project).includes("started"));
      return call("process", { action: "output", id: result.match(/proc_\w+/)[0] });
    };
    const start = call("process", {
      action: "start",
      name: "server",
      command: "echo listening; touch started; sleep 20",
    });
    expect(await resultOf(w, start, output)).toContain("listening");
  },
  async "pi-aliases"(w) {
    const screen = await terminal(w);
    await screen.submit("/clear");
    await screen.hides("hello");
  },
  async "pi-system-theme"(w) {
    chmodSync(w.write("../bin/gsettings", "#!/bin/sh\necho \"'prefer-light'\""), 0o755);
    w.env.PATH = `${join(w.root, "bin")}:${w.env.PATH}`;
    await followsTheme(w);
  },
  async "pi-sync-system-theme"(w) {
    piFile(w, "system-theme-override.json", { appearance: "light", updatedAt: new Date().toISOString() });
    await followsTheme(w);
  },
  async "@juicesharp/rpiv-todo"(w) {
    const screen = await terminal(w);
    w.model.play([call("todo", { action: "create", subject: "Mend the parser" })]);
    await screen.submit("plan");
    await screen.shows(/Todos \(0\/1\).*Mend the parser/s);
  },
  async "@juicesharp/rpiv-ask-user-question"(w) {
    const screen = await terminal(w);
    const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
    w.model.play([
      call("ask_user_question", { questions: [{ question: "Which colour?", header: "Colour", options }] }),
    ]);
    await screen.submit("ask");
    await screen.shows("2. Blue");
    screen.press("down", "enter");
    await until("the answer", () => w.model.last.result.includes("Blue"));
  },
  async "@juicesharp/rpiv-advisor"(w) {
    w.write(join(w.home, ".config/rpiv-advisor/advisor.json"), JSON.stringify({ modelKey: "scripted/other" }));
    expect(await resultOf(w, call("advisor", {}), { text: "Test first." })).toBe("Test first.");
    expect(JSON.parse(w.model.requests[1].raw).model).toBe("other");
  },
  async "@juicesharp/rpiv-i18n"(w) {
    const screen = await terminal(w);
    await screen.submit("/languages");
    await screen.shows("Deutsch");
    screen.press("down", "enter");
    await until("the choice", () => Bun.file(join(w.home, ".config/rpiv-i18n/locale.json")).size);
  },
  async "pi-btw"(w) {
    const screen = await terminal(w);
    w.model.play([{ text: "An aside." }]);
    await screen.submit("/btw why");
    await screen.shows("An aside.");
    expect(w.model.last.raw).toContain("hello");
  },
  async "pi-simplify"(w) {
    w.write("a.ts", "one");
    await Bun.$`git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a`.cwd(w.project);
    w.write("a.ts", "two");
    await new Rpc(w).prompt("/simplify");
    expect(w.model.last.messages.at(-1).text).toContain("a.ts");
  },
  async "pi-lens"(w) {
    w.write("a.ts", "export function one() {\n  return 1;\n}\nexport function two() {\n  return 2;\n}\n");
    expect(await resultOf(w, call("read_symbol", { path: "a.ts", symbol: "two" }))).toContain("return 2");
  },
  async "context-mode"(w) {
    expect(await resultOf(w, call("ctx_execute", { language: "shell", code: "expr 6 '*' 7" }))).toContain("42");
  },
  async "@samfp/pi-memory"(w) {
    await resultOf(w, call("memory_remember", { type: "fact", key: "pref.editor", value: "uses kakoune" }));
    expect(await resultOf(w, call("memory_search", { query: "editor" }))).toContain("kakoune");
  },
  async "pi-docparser"(w) {
    const text = "BT /F1 12 Tf 40 700 Td (The needle) Tj ET";
    const objects = [
      "<</Type/Catalog/Pages 2 0 R>>",
      "<</Type/Pages/Count 1/Kids[3 0 R]>>",
      "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 800]/Resources<</Font<</F1 4 0 R>>>>/Contents 5 0 R>>",
      "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
      `<</Length ${text.length}>>stream\n${text}\nendstream`,
    ];
    w.write(
      "a.pdf",
      `%PDF-1.4\n${objects.map((each, n) => `${n + 1} 0 obj\n${each}\nendobj\n`).join("")}trailer<</Root 1 0 R>>`,
    );
    expect(await resultOf(w, call("document_parse", { path: "a.pdf", ocr: "off" }))).toContain("The needle");
  },
  async "pi-acp"(w, root) {
    w.env.PI_ACP_PI_COMMAND = w.agent[0];
    w.model.play([{ text: "over-acp" }]);
    const adapter = runProgram(w, join(root, "dist/index.js"));
    w.onDispose(() => adapter.kill());
    let heard = "";
    void (async () => {
      for await (const text of adapter.stdout.pipeThrough(new TextDecoderStream())) heard += text;
    })();
    const send = (id, method, params) =>
      adapter.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    send(1, "initialize", { protocolVersion: 1 });
    send(2, "session/new", { cwd: w.project, mcpServers: [] });
    const [, sessionId] = await until("a session", () => heard.match(/"sessionId":"([^"]+)"/));
    send(3, "session/prompt", { sessionId, prompt: [{ type: "text", text: "go" }] });
    await until("the answer", () => /over-acp.*end_turn/s.test(heard));
  },
  async "@psg2/pi-transcript"(w, root) {
    await runProgram(w, join(root, "dist/cli.js"), (await storedSessions(w)).file, "-o", "out", "--no-open").exited;
    expect(w.text("out/page-001.html")).toContain("the answer");
  },
  async "@ccusage/pi"(w, root) {
    w.env.PI_AGENT_DIR = (await storedSessions(w)).folder;
    const report = runProgram(w, join(root, "dist/index.js"), "daily", "--json");
    expect(await report.stdout.text()).toMatch(/"outputTokens": 10\b/);
  },
};
