// `atomic-agent/plugin`: the extension API's types, and the helpers of docs/extension-helpers.md. It is on the
// start-up path, so all that is heavy is loaded when it is first called.

import { lazily } from "./lazily.ts";

export { Emitter, type Unsubscribe } from "../platform/emitter.ts";
export { type Diagnostic, messageOf, UserError } from "../platform/errors.ts";
export type { Fetched, GuardedFetchOptions } from "../platform/fetch/guarded-fetch.ts";
export { type JsonObject, readJsonFile, updateJsonFile } from "../platform/json-file.ts";
export { CONFIG_DIR_NAME, canonicalPath, getAgentDir, isInside, resolvePath } from "../platform/paths.ts";
export { VERSION } from "../platform/product.ts";
export { type ProcessOptions, type ProcessResult, runProcess } from "../platform/run-process.ts";
export { readTextFile } from "../platform/text-file.ts";
export type { ProviderRegistration } from "../providers/catalog/provider-config.ts";
export { resolveConfigValue } from "../providers/config-value.ts";
export type * from "../providers/messages.ts";
export { textBlock, textOf } from "../providers/messages.ts";
export type { Model, ModelChoice, ThinkingLevel } from "../providers/model.ts";
export type { AssistantMessageEvent, ModelContext, StreamOptions } from "../providers/stream.ts";
export { sanitize, sanitizeLine } from "../render/sanitize.ts";
export { textWidth, truncate } from "../render/text/width.ts";
export { wrap } from "../render/text/wrap.ts";
export type { Theme } from "../render/theme/theme.ts";
export type * from "../runtime/extensions/api/components.ts";
export type * from "../runtime/extensions/api/context.ts";
export type * from "../runtime/extensions/api/context-editor.ts";
export type * from "../runtime/extensions/api/contributions.ts";
export type * from "../runtime/extensions/api/events/run.ts";
export type * from "../runtime/extensions/api/events/session.ts";
export type * from "../runtime/extensions/api/events.ts";
export type * from "../runtime/extensions/api/extension-api.ts";
export type * from "../runtime/extensions/api/messages.ts";
export type * from "../runtime/extensions/api/renderers.ts";
export type { ResultPatch, RunResult } from "../runtime/extensions/api/run-result.ts";
export type * from "../runtime/extensions/api/tools.ts";
export { defineTool } from "../runtime/extensions/api/tools.ts";
export type * from "../runtime/extensions/api/ui.ts";
export type { ContextFile } from "../runtime/resources/context-files.ts";
export { parseFrontmatter } from "../runtime/resources/prompts/frontmatter.ts";
export type { Skill } from "../runtime/resources/skills.ts";
export type { SourceInfo } from "../runtime/resources/source-info.ts";
export type * from "../runtime/session/entries.ts";
export type * from "../runtime/session/messages.ts";
export type { ReadonlySessionManager } from "../runtime/session/session-manager.ts";
export type * from "../runtime/tasks/api.ts";
export { type FileChange, type FileVersion, readFileVersion } from "../tools/files/file-change.ts";
export { withFileMutationQueue } from "../tools/files/file-queue.ts";
export type { FileChangeSet } from "../tools/files/writer.ts";
export { formatSize, truncateHead, truncateLine, truncateTail } from "../tools/output/truncate.ts";
export type { BashOperations, StartedCommand } from "../tools/shell/operations.ts";
export type { Resource, SchemeHandler } from "../tools/targets/scheme-router.ts";
export { errorResult, type ToolInput, type ToolKind, type ToolResult, textResult } from "../tools/tool.ts";
export type { WorkRow, WorkSource } from "../ui/tasks/rows.ts";

export const fetchGuarded = lazily(async () => (await import("../platform/fetch/guarded-fetch.ts")).fetchGuarded);
export const prepareImage = lazily(async () => (await import("../tools/images.ts")).prepareImage);
export const showPanel = lazily(async () => (await import("../ui/tasks/panel.ts")).showPanel);
export const showBoard = lazily(async () => (await import("../ui/tasks/board.tsx")).showBoard);
export const attachToTask = lazily(async () => (await import("../ui/tasks/attach.tsx")).attachToTask);
