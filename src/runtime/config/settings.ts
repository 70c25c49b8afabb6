// Every key of settings.json, with its default. docs/settings.md says what each one does.

import * as z from "zod";
import { parseDuration } from "../../platform/duration.ts";
import { THINKING_LEVELS } from "../../providers/model.ts";

const flag = (byDefault: boolean) => z.boolean().default(byDefault);
const count = z.int().nonnegative();
const between = (least: number, most: number) => z.int().min(least).max(most);
const text = z.string().optional();
const list = z.array(z.string());

function oneOf<const Values extends readonly [string, ...string[]]>(values: Values) {
  return z.preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(values));
}

/** Milliseconds, where 0 means no limit. */
const duration = z
  .union([count, z.string().regex(/^(disabled|\d+(\.\d+)? ?(ms|s|m|h))$/i)], {
    error: 'expected milliseconds, a time such as "30s" or "5m", or "disabled"',
  })
  .transform((value): number => (typeof value === "number" ? value : (parseDuration(value) ?? 0)));

const thinkingLevel = oneOf(THINKING_LEVELS);

export const QUEUE_MODES = ["one-at-a-time", "all"] as const;
export type QueueMode = (typeof QUEUE_MODES)[number];

const packageEntry = z.union([
  z.string(),
  z.looseObject({
    source: z.string(),
    autoload: z.boolean().optional(),
    extensions: list.optional(),
    skills: list.optional(),
    prompts: list.optional(),
    themes: list.optional(),
  }),
]);
export type PackageEntry = z.infer<typeof packageEntry>;

export const settingsSchema = z.object({
  // Models
  defaultProvider: text,
  defaultModel: text,
  enabledModels: list.optional(),
  fallbackModels: list.default([]),
  defaultThinkingLevel: thinkingLevel.default("medium"),
  modelThinkingLevels: z.record(z.string(), thinkingLevel).default({}),
  thinkingBudgets: z.partialRecord(z.enum(THINKING_LEVELS), count).optional(),

  // The network
  transport: oneOf(["auto", "sse", "websocket", "websocket-cached"]).default("auto"),
  httpProxy: text,
  httpIdleTimeoutMs: duration.default(300_000),
  websocketConnectTimeoutMs: duration.default(15_000),
  retry: z
    .object({
      enabled: flag(true),
      maxRetries: count.default(3),
      baseDelayMs: count.default(2_000),
      maxAgentDelayMs: count.default(60_000),
      provider: z.object({ maxRetryDelayMs: count.default(60_000) }).prefault({}),
    })
    .prefault({}),
  enableInstallTelemetry: flag(true),
  lastChangelogVersion: text,

  // The conversation
  steeringMode: oneOf(QUEUE_MODES).default("one-at-a-time"),
  followUpMode: oneOf(QUEUE_MODES).default("one-at-a-time"),
  sessionDir: text,
  orientation: flag(true),
  compactionModel: z.string().default("auto"),
  compaction: z
    .object({
      enabled: flag(true),
      prune: flag(true),
      strategy: oneOf(["verbatim", "summary"]).default("verbatim"),
      reserveTokens: count.default(16_384),
      keepRecentTokens: count.default(20_000),
      compression_ratio: z.number().gt(0).lt(1).default(0.5),
      preserve_recent: count.default(2),
      query: text,
      modelOverrides: z
        .record(
          z.string(),
          z.object({ reserveTokens: count, keepRecentTokens: count, preserve_recent: count }).partial(),
        )
        .default({}),
    })
    .prefault({}),
  branchSummary: z.object({ reserveTokens: count.default(16_384), skipPrompt: flag(false) }).prefault({}),

  // Tools
  defaultTools: list.optional(),
  shellPath: text,
  shellCommandPrefix: text,
  bashInterceptor: z.object({ enabled: flag(false) }).prefault({}),
  search: z.object({ contextBefore: count.default(1), contextAfter: count.default(3) }).prefault({}),
  secrets: z.object({ exempt: list.default([]) }).prefault({}),
  images: z.object({ autoResize: flag(true), blockImages: flag(false) }).prefault({}),

  // Resources
  defaultProjectTrust: oneOf(["ask", "always", "never"]).default("ask"),
  packages: z.array(packageEntry).default([]),
  extensions: list.default([]),
  skills: list.default([]),
  prompts: list.default([]),
  themes: list.default([]),
  enableSkillCommands: flag(true),
  npmCommand: list.optional(),

  // The terminal interface
  theme: z.string().default("light/dark"),
  quietStartup: z.union([z.boolean(), z.literal("header")]).default(false),
  collapseChangelog: flag(false),
  hideThinkingBlock: flag(false),
  showHardwareCursor: flag(false),
  copyOnSelect: flag(true),
  externalEditor: text,
  doubleEscapeAction: oneOf(["tree", "fork", "none"]).default("tree"),
  treeFilterMode: oneOf(["default", "no-tools", "user-only", "labeled-only", "all"]).default("default"),
  fullscreenScrollbar: oneOf(["auto", "always", "hidden"]).default("auto"),
  fullscreenExitOutput: oneOf(["transcript", "resume-hint"]).default("transcript"),
  editorDocking: oneOf(["fixed", "scroll"]).default("fixed"),
  editorMaxHeight: between(1, 100).default(12),
  wheelScrollLines: between(1, 50).default(3),
  editorPaddingX: between(0, 3).default(0),
  outputPad: between(0, 1).default(1),
  autocompleteMaxVisible: between(3, 20).default(5),
  markdown: z.object({ codeBlockIndent: z.string().default("  ") }).prefault({}),
  terminal: z
    .object({
      showImages: flag(true),
      imageWidthCells: between(1, 1_000).default(60),
      showTerminalProgress: flag(false),
      notifications: flag(true),
    })
    .prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;

/** Settings as a file spells them: everything is optional, and keys that we do not know are kept. */
export type SettingsPatch = z.input<typeof settingsSchema> & Record<string, unknown>;

/** Whether an item of a tool list is `+name` or `-name`. */
export function isToolEdit(item: string): boolean {
  return /^[+-]/.test(item);
}
