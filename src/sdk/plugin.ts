// `atomic-agent/plugin`: the extension API's types and small helpers. It is on the start-up path, so all that is
// heavy is loaded when it is first called.

export { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE, replaceFile } from "../platform/atomic-write.ts";
export { abortable, Limiter, settleWithin, sleep } from "../platform/concurrency.ts";
export { Emitter, type Unsubscribe } from "../platform/emitter.ts";
export {
  childEnvironment,
  type Environment,
  envFlag,
  envSetting,
  isOffline,
  NO_GIT_REPOSITORY,
} from "../platform/environment.ts";
export {
  type Diagnostic,
  describeDiagnostic,
  errorCode,
  isMissingFile,
  messageOf,
  UserError,
} from "../platform/errors.ts";
export type { Fetched, GuardedFetchOptions } from "../platform/fetch/guarded-fetch.ts";
export { withFileLock } from "../platform/file-lock.ts";
export {
  describeIssues,
  isJsonObject,
  type JsonObject,
  readJsonFile,
  readJsonObject,
  updateJsonFile,
} from "../platform/json-file.ts";
export { openBrowser } from "../platform/open-browser.ts";
export {
  abbreviateHome,
  ancestorsOf,
  CONFIG_DIR_NAME,
  canonicalPath,
  expandHome,
  getAgentDir,
  isInside,
  resolvePath,
} from "../platform/paths.ts";
export { plural } from "../platform/plural.ts";
export { killProcessTree, OWN_PROCESS_GROUP, trackProcessTree } from "../platform/process-tree.ts";
export { APP_NAME, USER_AGENT, VERSION } from "../platform/product.ts";
export { type ProcessOptions, type ProcessResult, runProcess } from "../platform/run-process.ts";
export { readTextFile } from "../platform/text-file.ts";
export type { ProviderRegistration } from "../providers/catalog/provider-config.ts";
export { expandConfigValue, resolveConfigValue } from "../providers/config-value.ts";
export type * from "../providers/messages.ts";
export { emptyUsage, textBlock, textOf, toolCallsOf } from "../providers/messages.ts";
export { type Model, type ModelChoice, THINKING_LEVELS, type ThinkingLevel } from "../providers/model.ts";
export type { AssistantMessageEvent, ModelContext, StreamOptions } from "../providers/stream.ts";
export { formatCount, formatDuration } from "../render/format.ts";
export { sanitize, sanitizeLine } from "../render/sanitize.ts";
export { textWidth, truncate } from "../render/text/width.ts";
export { wrap } from "../render/text/wrap.ts";
export type { Theme } from "../render/theme/theme.ts";
export type * from "../runtime/extensions/api/components.ts";
export type * from "../runtime/extensions/api/context.ts";
export type * from "../runtime/extensions/api/contributions.ts";
export type * from "../runtime/extensions/api/events/run.ts";
export type * from "../runtime/extensions/api/events/session.ts";
export type * from "../runtime/extensions/api/events.ts";
export type * from "../runtime/extensions/api/extension-api.ts";
export type * from "../runtime/extensions/api/messages.ts";
export type * from "../runtime/extensions/api/renderers.ts";
export type * from "../runtime/extensions/api/tools.ts";
export type * from "../runtime/extensions/api/ui.ts";
export { describeLoadFailure } from "../runtime/extensions/loading/describe-failure.ts";
export { defineTool } from "../runtime/extensions/tools/define-tool.ts";
export { withFileMutationQueue } from "../runtime/extensions/tools/file-mutation-queue.ts";
export { parseFrontmatter } from "../runtime/resources/prompts/frontmatter.ts";
export type { Skill } from "../runtime/resources/skills.ts";
export type { SourceInfo } from "../runtime/resources/source-info.ts";
export type * from "../runtime/session/entries.ts";
export type * from "../runtime/session/messages.ts";
export type { ReadonlySessionManager } from "../runtime/session/session-manager.ts";
export type * from "../runtime/tasks/api.ts";
export { type FileChange, type FileVersion, readFileVersion } from "../tools/files/file-change.ts";
export type { FileChangeSet } from "../tools/files/writer.ts";
export { clipMiddle } from "../tools/output/clip-middle.ts";
export { formatSize, truncateHead, truncateLine, truncateTail } from "../tools/output/truncate.ts";
export type { BashOperations } from "../tools/shell/operations.ts";
export type { Resource, SchemeHandler } from "../tools/targets/scheme-router.ts";
export {
  errorResult,
  parseArguments,
  type ToolInput,
  type ToolKind,
  type ToolResult,
  textResult,
} from "../tools/tool.ts";
export type { WorkRow } from "../ui/tasks/rows.ts";

export const fetchGuarded = lazily(async () => (await import("../platform/fetch/guarded-fetch.ts")).fetchGuarded);
export const documentToText = lazily(async () => (await import("../tools/documents/document-text.ts")).documentToText);
export const prepareImage = lazily(async () => (await import("../tools/images.ts")).prepareImage);
export const documentTypeOf = lazily(async () => (await import("../tools/documents/document-text.ts")).documentTypeOf);
export const rankTools = lazily(async () => (await import("../runtime/extensions/tools/ranking.ts")).rankTools);
export const showPanel = lazily(async () => (await import("../ui/tasks/panel.ts")).showPanel);
export const showBoard = lazily(async () => (await import("../ui/tasks/board.ts")).showBoard);
export const attachToTask = lazily(async () => (await import("../ui/tasks/attach.ts")).attachToTask);
export const readTranscript = lazily(async () => (await import("../ui/tasks/transcript.ts")).readTranscript);

function lazily<Args extends unknown[], Result>(
  load: () => Promise<(...args: Args) => Result | Promise<Result>>,
): (...args: Args) => Promise<Result> {
  return async (...args) => (await load())(...args);
}
