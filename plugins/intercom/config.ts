import { existsSync } from "node:fs";
import { join } from "node:path";
import { readJsonFile } from "atomic-agent/plugin";
import * as z from "zod";

export interface IntercomConfig {
  enabled: boolean;
  /** Ask the user before the model's message leaves. */
  confirmSend: boolean;
  /** Tell the model how to reply to a message. */
  replyHint: boolean;
  /** Shown to peers after the session's state. */
  status?: string;
  group?: string;
}

const DEFAULTS: IntercomConfig = { enabled: true, confirmSend: false, replyHint: true };

export function readConfig(agentDirs: readonly string[]): IntercomConfig {
  const file = agentDirs.map((directory) => join(directory, "intercom", "config.json")).find(existsSync);
  if (!file) return DEFAULTS;
  const [flag, text] = [z.boolean(), z.string()];
  const schema = z.object({ enabled: flag, confirmSend: flag, replyHint: flag, status: text, group: text }).partial();
  return { ...DEFAULTS, ...readJsonFile(file, schema, { comments: true }) };
}
