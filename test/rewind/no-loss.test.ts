// Random tool calls, outside edits, kills and undos, against the real program. RUNS=100 searches longer.
// Each write is a word that is used once, so that every word on disk has a known author.

import { expect, test } from "bun:test";
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { git, savedIn, treeOf } from "./support.ts";

const COVERED = ["a", "b", "d/c"];
const HIDDEN = ["secret.env", "../home/outside", "data/deep/e"];
const covered = fc.constantFrom(...COVERED);
const anywhere = fc.constantFrom(...COVERED, ...HIDDEN);

const save = fc.record({ does: fc.constant("save"), path: anywhere });
const action = fc.oneof(
  save,
  fc.record({ does: fc.constant("write"), path: anywhere }),
  fc.record({ does: fc.constantFrom("append", "replace", "remove"), path: covered }),
  fc.record({ does: fc.constantFrom("move", "pack"), path: covered, from: anywhere }),
  fc.record({ does: fc.constant("saveDuring"), path: anywhere }),
);
const event = fc.oneof(
  { weight: 1, arbitrary: save },
  {
    weight: 3,
    arbitrary: fc.record({
      does: fc.constant("prompt"),
      actions: fc.array(action, { minLength: 1, maxLength: 4 }),
      killed: fc.constantFrom(false, false, false, true),
    }),
  },
  { weight: 3, arbitrary: fc.record({ does: fc.constant("undo"), redo: fc.boolean() }) },
  { weight: 1, arbitrary: fc.record({ does: fc.constant("killedUndo"), afterMs: fc.nat(40) }) },
);

class World extends Workspace {
  rpc: Rpc;
  #words = 0;
  /** For each prompt, the user's words that were on disk before or during it, and its own. */
  readonly #prompts = new Map<string, { users: Set<string>; agents: string[] }>();
  /** Until an undo keeps a file, each one must be complete. */
  #exact = true;
  /** A killed undo may have written its files, and the next one then only finishes it. */
  #unfinished = false;
  /** The user's words that cannot be told from a command's work. An undo may move these to a folder that it names. */
  readonly #mistakable = new Set<string>();

  constructor() {
    super();
    this.write(".gitignore", "*.env\ndata/\n");
    for (const path of ["a", "d/c", ...HIDDEN]) this.save({ path });
    for (let n = 0; n < 510; n++) this.write(`data/${n}`, "");
    git(this.project, "init", "-q");
    this.rpc = new Rpc(this);
  }

  save({ path }): string {
    const word = `user${this.#words++}.`;
    mkdirSync(dirname(join(this.project, path)), { recursive: true });
    appendFileSync(join(this.project, path), `${word}\n`);
    return word;
  }

  async prompt({ actions, killed }) {
    const text = `prompt${this.#words++}`;
    const record = { users: new Set(this.#wordsOf("user")), agents: [] };
    this.#prompts.set(text, record);
    const steps = actions.flatMap(({ does, path, from }) => {
      const word = `agent${this.#words++}.`;
      record.agents.push(word);
      if (does === "save") return () => record.users.add(this.save({ path })) && call("read", { path });
      if (does === "write") return [call("read", { path }), call("write", { path, content: `${word}\n` })];
      if (does === "saveDuring") return () => this.#saveDuringCommand(path, word);
      if (does === "pack") return () => this.#pack(from, path);
      const commands = {
        append: `echo ${word} >> ${path}`,
        replace: `echo ${word} > ${path}`,
        remove: `rm -f ${path}`,
        move: `mv -n ${from} ${path}`,
      };
      const command = call("bash", { command: `mkdir -p d; ${commands[does]}` });
      // A file is known to be older than a command only after a tick of the file system's clock.
      return async () => (await Bun.sleep(does === "move" ? 25 : 0)) ?? command;
    });
    const last = call("bash", { command: `echo agent${this.#words++}. >> b; touch ../${text}; sleep 5` });
    this.model.play(killed ? [...steps, last] : steps);
    if (!killed) return this.rpc.prompt(text);
    await this.rpc.send("prompt", { message: text });
    await until("the last command", () => existsSync(join(this.root, text)));
    await this.#restart();
  }

  #saveDuringCommand(path: string, flag: string) {
    void until("the command", () => existsSync(join(this.root, flag))).then(() => {
      this.#mistakable.add(this.save({ path }));
      this.write(`../${flag}saved`, "");
    });
    return call("bash", { command: `touch ../${flag}; until [ -e ../${flag}saved ]; do sleep 0.01; done` });
  }

  /** A script turns the source into a changed copy, so that neither the command line nor the contents give it away. */
  #pack(from: string, to: string) {
    for (const word of this.#wordsOf("user", this.#files()[from] ?? "")) this.#mistakable.add(word);
    this.write(
      "../pack.sh",
      `mkdir -p d; [ -e ${from} -a ${from} != ${to} ] && sed 's/^/ /' ${from} >> ${to} && rm ${from}`,
    );
    return call("bash", { command: "sh ../pack.sh" });
  }

  #expectNoLoss(users: Iterable<string>, folders: string[]) {
    const saved = this.#wordsOf(
      "user",
      folders.map((folder) => treeOf(folder)),
    ).filter((word) => this.#mistakable.has(word));
    expect([...this.#wordsOf("user"), ...saved]).toEqual(expect.arrayContaining([...users]));
  }

  async undo({ redo }) {
    const [files, users] = [this.#files(), this.#wordsOf("user")];
    const report = await this.#command("/undo");
    this.#expectNoLoss(users, savedIn(report));
    if (!report.includes("Undid")) return expect(this.#files()).toEqual(files);
    const wasUnfinished = this.#unfinished;
    this.#unfinished = false;
    if (redo && !wasUnfinished) {
      expect(await this.#command("/redo")).toContain("Redone");
      return expect(this.#files()).toEqual(files);
    }
    this.#exact &&= !report.includes("Kept:");
    if (!this.#exact) return;
    const undone = this.#prompts.get(report.match(/prompt\d+/)[0]);
    this.#expectNoLoss(undone.users.difference(this.#mistakable), []);
    expect(this.#wordsOf("agent").filter((word) => undone.agents.includes(word))).toEqual([]);
  }

  async killedUndo({ afterMs }) {
    const users = this.#wordsOf("user");
    this.rpc.write(JSON.stringify({ type: "prompt", message: "/undo" }));
    await Bun.sleep(afterMs);
    await this.#restart();
    this.#exact = false;
    this.#unfinished = true;
    this.#expectNoLoss(users, [join(this.agentDir, "undone")].filter(existsSync));
    expect(Object.keys(this.#files()).filter((path) => path.endsWith(".tmp"))).toEqual([]);
  }

  async #restart() {
    this.rpc.child.kill("SIGKILL");
    await this.rpc.child.exited;
    this.rpc = new Rpc(this, ["-c"]);
    await this.rpc.send("get_state");
  }

  /** Declines any question, and returns all that was shown. */
  async #command(message: string) {
    const from = this.rpc.records.length;
    const done = this.rpc.send("prompt", { message });
    const next = await until("an outcome", () =>
      this.rpc.records.slice(from).find(({ type, method }) => type === "response" || method === "confirm"),
    );
    if (next.method) this.rpc.write(JSON.stringify({ type: "extension_ui_response", id: next.id, confirmed: false }));
    await done;
    return JSON.stringify(this.rpc.records.slice(from).filter(({ method }) => method));
  }

  #files() {
    const outside = HIDDEN[1];
    return { ...treeOf(this.project), [outside]: existsSync(join(this.project, outside)) && this.text(outside) };
  }

  #wordsOf(author: string, files: unknown = this.#files()): string[] {
    return JSON.stringify(files).match(new RegExp(`${author}\\d+\\.`, "g")) ?? [];
  }
}

test(
  "no content that the agent did not write is ever lost",
  async () => {
    const property = fc.asyncProperty(fc.array(event, { minLength: 10, maxLength: 14 }), async (events) => {
      using world = new World();
      for (const each of events) await world[each.does](each);
    });
    const [seed, numRuns] = [Number(process.env.SEED ?? 13), Number(process.env.RUNS ?? 3)];
    await fc.assert(property, { seed, numRuns, endOnFailure: true });
  },
  Number(process.env.RUNS ?? 3) * 20_000,
);
