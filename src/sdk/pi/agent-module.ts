// `atomic-agent/pi`, which an extension also gets as `@earendil-works/pi-coding-agent` and `@bastani/atomic`:
// our SDK, with pi's names added.

import codemode from "../../../plugins/codemode/index.ts";
import mcp from "../../../plugins/mcp/index.ts";
import toolSearch from "../../../plugins/tool-search/index.ts";
import { type ExtensionFactory, parseFrontmatter } from "../plugin.ts";
import { deferredExports } from "./deferred.ts";

export { APP_NAME } from "../../platform/product.ts";
export { estimateMessage as estimateTokens } from "../../runtime/compaction/context-size.ts";
export { formatSkillsForPrompt } from "../../runtime/resources/skill-text.ts";
export { SESSION_VERSION as CURRENT_SESSION_VERSION } from "../../runtime/session/entries.ts";
export { convertToLlm } from "../../runtime/session/messages.ts";
export * from "../index.ts";
export * from "./compaction.ts";
export * from "./conversation.ts";
export * from "./helpers.ts";
export * from "./media.ts";
export { AuthStorage, ModelRegistry, ModelRuntime, resolveCliModel } from "./models.ts";
export { createExtensionRuntime, DefaultResourceLoader } from "./resource-loader.ts";
export { createAgentSession } from "./session.ts";
export { SettingsManager } from "./settings.ts";
export { StringEnum } from "./string-enum.ts";
export * from "./styles.ts";
export * from "./tools/factories.ts";
export { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, truncateHead, truncateTail } from "./tools/limits.ts";

export const { BorderedLoader, CustomEditor, truncateToVisualLines } = deferredExports<typeof import("./widgets.ts")>(
  () => require("./widgets.ts"),
);

export const createCodemodeExtension = (): ExtensionFactory => codemode;
export const createMcpExtension = (): ExtensionFactory => mcp;
export const createToolSearchExtension = (): ExtensionFactory => toolSearch;

export function isToolCallEventType(name: string, event: { toolName: string }): boolean {
  return event.toolName === name;
}

const isResultOf = (name: string) => isToolCallEventType.bind(undefined, name);
export const isBashToolResult = isResultOf("bash");
export const isEditToolResult = isResultOf("edit");
export const isFindToolResult = isResultOf("find");
export const isGrepToolResult = isResultOf("grep");
export const isLsToolResult = isResultOf("ls");
export const isPowerShellToolResult = isResultOf("powershell");
export const isReadToolResult = isResultOf("read");
export const isSearchToolResult = isResultOf("search");
export const isWriteToolResult = isResultOf("write");

export function stripFrontmatter(markdown: string): string {
  return parseFrontmatter(markdown).body;
}

/** The suffix that shows which lines a `read` asks for, such as ":10-29". */
export function formatReadLineRange(offset: unknown, limit: unknown): string {
  const first = typeof offset === "number" ? offset : undefined;
  if (typeof limit === "number") return `:${first ?? 1}-${(first ?? 1) + limit - 1}`;
  return first === undefined ? "" : `:${first}`;
}

/** pi must be told to load a theme outside its terminal interface. Ours is always there. */
export function initTheme(): void {}
