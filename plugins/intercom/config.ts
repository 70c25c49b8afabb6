import { existsSync } from "node:fs";
import { join } from "node:path";
import { readJsonFile } from "atomic-agent/plugin";
import * as z from "zod";

/** Built only if there is a file to check, since this is on the start-up path. */
const schema = () => {
  const [flag, text] = [z.boolean(), z.string()];
  return z.object({ enabled: flag, confirmSend: flag, replyHint: flag, status: text, group: text }).partial();
};
export type IntercomConfig = z.infer<ReturnType<typeof schema>>;

export function readConfig(agentDirs: readonly string[]): IntercomConfig {
  const file = agentDirs.map((directory) => join(directory, "intercom", "config.json")).find(existsSync);
  return { enabled: true, replyHint: true, ...(file && readJsonFile(file, schema(), { comments: true })) };
}
