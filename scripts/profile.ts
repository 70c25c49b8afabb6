// `npm run profile`: records which functions a short run uses, so that the build can lay their bytecode out together.
// The record is of hashes of syntax, so it serves every target, and goes stale only as fast as that code changes.

import { call, Workspace } from "../test/support/workspace.ts";
import { START_UP_PROFILE } from "./build/compile.ts";

using workspace = new Workspace();
workspace.env.BUN_BYTECODE_ORDER_OUT = START_UP_PROFILE;
workspace.write("a.txt", "a\n");
const script = [call("read", { path: "a.txt" }), call("bash", { command: "true" })];
const { code, stderr } = await workspace.run(["-p", "go"], script);
if (code !== 0) throw new Error(stderr);
