// Makes a change of every kind, or settles one, and is killed at its nth write to the disk.

import { spyOn } from "bun:test";
import * as fs from "node:fs";
import { readFileVersion } from "../../src/tools/files/file-change.ts";
import { FileWriter, settleInterruptedChanges } from "../../src/tools/files/writer.ts";

const [action, agentDir = "", step] = process.argv.slice(2);
let left = Number(step);
for (const name of ["renameSync", "writeSync", "ftruncateSync", "rmSync", "symlinkSync", "rmdirSync"] as const) {
  const real = Reflect.get(fs, name) as (...args: unknown[]) => never;
  spyOn(fs, name).mockImplementation(((...args: unknown[]) => {
    if (--left === 0) {
      if (name === "writeSync") real(args[0], args[1], args[2], 1, args[4]);
      process.kill(process.pid, action === "pause" ? "SIGSTOP" : "SIGKILL");
    }
    return real(...args);
  }) as never);
}

const writer = new FileWriter(process.cwd(), agentDir);
const change = (path: string, text?: string, more = {}) => ({
  path,
  before: readFileVersion(path),
  after: text === undefined ? undefined : { bytes: Buffer.from(text), ...more },
});
if (action === "settle") await settleInterruptedChanges(agentDir);
else {
  await writer.write(
    writer.locate([
      change("plain", "new plain", { mode: 0o755 }),
      change("linked", "a longer text, written in place"),
      change("gone"),
      change("deep/er/made", "made"),
      change("link", "plain", { isLink: true }),
    ]),
  );
}
