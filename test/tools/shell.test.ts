import { describe, expect, test } from "bun:test";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { spillOversized } from "../../src/tools/output/oversized-result.ts";
import { truncateHead, truncateTail } from "../../src/tools/output/truncate.ts";
import { CapturedOutput } from "../../src/tools/shell/captured-output.ts";
import { withoutNulRedirects } from "../../src/tools/shell/shells.ts";
import { textResult } from "../../src/tools/tool.ts";
import { until } from "../support/workspace.ts";
import { isRunning } from "./processes.ts";
import { SECRET, spillsIn, Toolbox } from "./toolbox.ts";

const bash = (box: Toolbox, command: string, more = {}) => box.call("bash", { command, ...more });

describe("bash", () => {
  test("gives both streams in order, then the status", async () => {
    using box = new Toolbox();
    const result = await bash(box, "echo one; echo two >&2; echo three >/dev/stderr; echo four; exit 3");
    expect(result).toMatchObject({
      isError: true,
      text: "one\ntwo\nthree\nfour\n\nCommand exited with code 3",
      details: { exitCode: 3 },
    });
    expect(result.structuredContent).toMatchObject({
      output: "one\ntwo\nthree\nfour\n",
      exit_code: 3,
      truncated: false,
    });
    expect((await bash(box, "kill -9 $$")).details.exitCode).toBe(137);
  });

  test("takes a directory, variables and the user's prefix, and tells the command about the session", async () => {
    using box = new Toolbox({ "sub/x": "" });
    box.environment.settings.shellCommandPrefix = "PREFIXED=yes";
    box.environment.model = { provider: "p", id: "m" } as never;
    const command =
      "echo $PWD $MINE $PREFIXED $AI_AGENT $ATOMIC_SESSION_ID $PI_PROVIDER $ATOMIC_MODEL $PI_REASONING_LEVEL";
    const { text } = await bash(box, command, { cwd: "sub", env: { MINE: "a;b", AI_AGENT: "other" } });
    expect(text).toBe(`${box.path("sub")} a;b yes atomic session-1 p m high`);
  });

  test.each([
    [{ timeout: 0 }, "at most 3600"],
    [{ timeout: 120_000 }, "in seconds"],
    [{ cwd: "gone" }, "does not exist"],
    [{ command: `: ${"x".repeat(3_000_000)}` }, "Write it to a file"],
  ])("explains bad arguments (%#)", async (args, advice) => {
    using box = new Toolbox();
    expect((await bash(box, "true", args)).text).toContain(advice);
  });

  test("a terminal is given only on request, and its escapes and progress lines are dropped", async () => {
    using box = new Toolbox();
    const command = String.raw`test -t 1 && printf '\033[31m1%%\r100%%\033[0m\n' || echo piped`;
    expect([(await bash(box, command)).text, (await bash(box, command, { pty: true })).text]).toEqual([
      "piped",
      "100%",
    ]);
  });

  test("an escape sequence that never ends does not hide the output after it", async () => {
    using box = new Toolbox();
    const { text } = await box.call("bash", { command: String.raw`printf '\033]0;title\n'; echo it failed` });
    expect(text).toEndWith("\nit failed");
  });

  test("nothing waits for an editor, a pager, input or a password", async () => {
    using box = new Toolbox();
    const git = "git -c user.name=a -c user.email=a@b -c core.editor=vi -c core.pager=less -c commit.gpgsign=false";
    const command = `git init -q && ${git} commit -q --allow-empty -m first && ${git} commit -q --allow-empty --amend && ${git} log --format=%s`;
    expect((await bash(box, command, { pty: true })).text).toBe("first");
    expect((await bash(box, "cat; (: </dev/tty) 2>/dev/null || echo no terminal")).text).toBe("no terminal");
    expect((await bash(box, "read answer </dev/tty || echo no answer", { pty: true })).text).toBe("no answer");
  });

  test.each(["sleep 0.02", "echo tick; sleep 0.02"])(
    "returns when the shell does, and leaves its background job alive: %s",
    async (step) => {
      using box = new Toolbox();
      const job = `(while test -e ../project -a ! -e stop; do ${step}; done; echo still here; : >finished)`;
      expect((await bash(box, `${job} & echo started`)).text).toContain("started");
      box.put("stop", "");
      await until("the job to print and finish", () => existsSync(box.path("finished")));
    },
  );

  test.each(["abort", "timeout"])("%s kills the whole tree, and keeps the output", async (ending) => {
    using box = new Toolbox();
    const controller = new AbortController();
    const detach = `require("fs").writeFileSync("detached", "" + Bun.spawn(["sleep", "60"], { detached: true }).pid); setInterval(() => {}, 1e3)`;
    const command = `trap '' TERM; (sleep 60 & echo $! >orphan); '${process.execPath}' -e '${detach}' & until test -s detached; do sleep 0.01; done; echo ready; wait`;
    const onUpdate = () => controller.abort();
    const args =
      ending === "abort"
        ? { command }
        : { command: "(sleep 60 & echo $! >orphan); echo ready; sleep 60", timeout: 1.5 };
    const { text } = await box.call("bash", args, ending === "abort" ? { signal: controller.signal, onUpdate } : {});
    expect(text).toStartWith(
      ending === "abort" ? "ready\n\nCommand aborted" : "ready\n\nCommand timed out after 1 second",
    );
    const pids = ["orphan", "detached"]
      .filter((name) => existsSync(box.path(name)))
      .map((name) => Number(box.text(name)));
    await until("the tree to end", () => !pids.some(isRunning));
  });

  test("long output keeps both ends, and all of it goes to a private log without credentials", async () => {
    using box = new Toolbox();
    const { text, details } = await bash(box, `echo ${SECRET}; seq 200000`);
    expect(text).toContain("\n98\n99\n[… cut …]\n199801\n");
    expect(text).toEndWith(
      `200000\n\n[Showing both ends: 300 of 200001 lines, 1.7KB of 1.2MB.]\nFull output: ${details.fullOutputPath}`,
    );
    expect(readFileSync(details.fullOutputPath, "utf8")).toBe(
      `${box.environment.secrets.mask(SECRET)}\n${Array.from({ length: 200_000 }, (_, n) => `${n + 1}\n`).join("")}`,
    );
    expect(
      [details.fullOutputPath, dirname(details.fullOutputPath)].map((path) => statSync(path).mode & 0o777),
    ).toEqual([0o600, 0o700]);
  });

  test("the interceptor points to a tool only when it is on and the tool is active", async () => {
    using box = new Toolbox({ a: "x\n" });
    expect((await bash(box, "cat a")).text).toBe("x");
    box.environment.settings.bashInterceptor.enabled = true;
    const commands = [
      "cat a",
      "cd . && grep x a",
      "find . -name a",
      "sed -i s/x/y/ a",
      "echo y > a",
      "echo 'a > b' 2>/dev/null | grep b",
    ];
    const answers = await Promise.all(commands.map(async (command) => (await bash(box, command)).text));
    expect(answers.map((text) => /use the (\w+) tool/.exec(text)?.[1] ?? text)).toEqual([
      "read",
      "search",
      "find",
      "edit",
      "write",
      "a > b",
    ]);
    box.environment.isToolActive = () => false;
    expect((await bash(box, "cat a")).text).toBe("x");
  });

  test("cmd's nul is not taken for a file name in Git Bash", () => {
    expect(withoutNulRedirects("a 2>nul && b > NUL; c >null.txt >nul.log")).toBe(
      "a 2>/dev/null && b > /dev/null; c >null.txt >nul.log",
    );
    for (const quoted of ['cmd /c "a 2>nul "', "cat >a.bat <<'END'\ndel x 2>nul\nEND"])
      expect(withoutNulRedirects(quoted)).toBe(quoted);
  });
});

test("powershell runs without a profile or questions, and asks for UTF-8", async () => {
  using box = new Toolbox();
  chmodSync(box.put("bin/pwsh.exe", '#!/bin/sh\necho "$@"'), 0o755);
  const { PATH } = process.env;
  process.env.PATH = box.path("bin");
  const { text } = await box
    .call("powershell", { command: "Get-Date" })
    .finally(() => Object.assign(process.env, { PATH }));
  expect(text).toMatch(/^-NoProfile -NonInteractive -ExecutionPolicy Bypass -Command .*UTF8.* Get-Date$/);
});

describe("output", () => {
  test("is the same however it is cut into chunks", () => {
    const bytes = Buffer.from(`é日😀 key=${SECRET}\nend ${SECRET}`);
    fc.assert(
      fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
        let streamed = "";
        const output = new CapturedOutput({
          maskSecrets: (text) => text.replaceAll(SECRET, "*"),
          onOutput: (delta) => (streamed += delta),
        });
        [0, ...cuts.toSorted((a, b) => a - b)].forEach(
          (from, index, all) => void output.append(bytes.subarray(from, all[index + 1])),
        );
        expect([output.finish().tail.content, streamed]).toEqual(["é日😀 key=*\nend *", "é日😀 key=*\nend *"]);
      }),
      { seed: 1 },
    );
  });

  test("is cut at whole lines, or else at whole characters", () => {
    expect(truncateHead("a\nb\nc\n", { maxLines: 2 })).toMatchObject({
      content: "a\nb",
      truncatedBy: "lines",
      totalLines: 3,
    });
    expect(truncateTail("aaa\nbb\ncc", { maxBytes: 5 })).toMatchObject({ content: "bb\ncc", truncatedBy: "bytes" });
    expect([truncateHead, truncateTail].map((cut) => cut("日本語", { maxBytes: 7 }).content)).toEqual(["日本", "本語"]);
  });

  test("of any tool goes to a file beside the session when it is oversized", () => {
    using box = new Toolbox();
    const spill = (text: string) =>
      spillOversized(textResult(text), "../mcp", spillsIn(box.root, box.cwd)).content[0] as { text: string };
    expect(spill("x".repeat(50_000)).text).toHaveLength(50_000);
    const path = /at: (.*)/.exec(spill("x".repeat(50_001)).text)![1]!;
    expect([dirname(path), readFileSync(path).length]).toEqual([box.path("tool-results/session-1"), 50_001]);
  });

  test("is never saved through a planted link, and idle sessions' files are removed", () => {
    using box = new Toolbox();
    const root = join(box.root, `atomic-${process.getuid!()}`);
    renameSync(dirname(spillsIn(box.root).save("a", "x")), join(root, "idle"));
    utimesSync(join(root, "idle"), 0, 0);
    expect([typeof spillsIn(box.root).save("a", "x"), existsSync(join(root, "idle"))]).toEqual(["string", false]);
    symlinkSync(root, join(box.cwd, `atomic-${process.getuid!()}`));
    expect(spillsIn(box.cwd).save("a", "x")).toBeUndefined();
  });

  test("is swept without the user's files, whether beside it or among it", () => {
    using box = new Toolbox();
    const save = () => spillsIn(box.root, box.cwd).save("a", "x");
    renameSync(dirname(save()), box.path("tool-results/idle"));
    mkdirSync(box.path("tool-results/mine"));
    const folders = ["idle", "mine"].map((name) => box.path(`tool-results/${name}`));
    for (const folder of folders) {
      writeFileSync(join(folder, "20240101-results.txt"), "mine");
      utimesSync(folder, 0, 0);
    }
    save();
    expect(folders.map((folder) => readdirSync(folder))).toEqual(Array(2).fill(["20240101-results.txt"]));
  });
});
