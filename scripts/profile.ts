// `npm run profile`: records which functions two short runs use, so that the build can lay their bytecode out together.
// A record is of hashes of syntax, so it serves every target, and goes stale only as fast as that code changes.

import { TestTerminal } from "../test/support/terminal.ts";
import { call, Workspace } from "../test/support/workspace.ts";
import { PROFILES } from "./build/compile.ts";

using workspace = new Workspace();
workspace.write("a.txt", "a\n");

workspace.env.BUN_BYTECODE_ORDER_OUT = PROFILES.print;
const answer = { text: "## Done\n\n- It is **fine**.\n\n```ts\nconst a = 1;\n```" };
const script = [call("read", { path: "a.txt" }), call("bash", { command: "true" }), answer];
const { code, stderr } = await workspace.run(["-p", "go"], script);
if (code !== 0) throw new Error(stderr);

workspace.env.BUN_BYTECODE_ORDER_OUT = PROFILES.terminal;
workspace.model.play([{ text: "Answered again." }]);
const terminal = new TestTerminal(workspace, ["--continue"]);
await terminal.ready();
await terminal.submit("once more");
await terminal.shows("Answered again.");
await terminal.submit("/quit");
await terminal.exited;
