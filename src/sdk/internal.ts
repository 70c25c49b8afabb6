// `atomic-agent/internal`: plumbing that the bundled plugins share with the core, so that it is written once. None of
// it reaches a session, and any release may change it.

import { lazily } from "./lazily.ts";

export { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE, replaceFile } from "../platform/atomic-write.ts";
export { checkoutOf } from "../platform/checkout.ts";
export { abortable, Limiter, onAbort, settleWithin, sleep } from "../platform/concurrency.ts";
export { parseDuration } from "../platform/duration.ts";
export { childEnvironment, type Environment, envSetting, NO_GIT_REPOSITORY } from "../platform/environment.ts";
export { errorCode, isMissingFile, tryOr } from "../platform/errors.ts";
export { fairShare } from "../platform/fair-share.ts";
export { withFileLock } from "../platform/file-lock.ts";
export { gitExposures, runGit } from "../platform/git.ts";
export { isTooDeep, MAX_JSON_DEPTH } from "../platform/json-depth.ts";
export { describeIssues, isJsonObject, listOf, objectOf, readJsonObject } from "../platform/json-file.ts";
export { openBrowser } from "../platform/open-browser.ts";
export {
  abbreviateHome,
  ancestorsOf,
  expandHome,
  isDirectory,
  projectDirsToRead,
  statusOf,
} from "../platform/paths.ts";
export { plural } from "../platform/plural.ts";
export { killProcessTree, OWN_PROCESS_GROUP, trackProcessTree } from "../platform/process-tree.ts";
export { APP_NAME, USER_AGENT } from "../platform/product.ts";
export { unfinishedLength } from "../platform/secrets/detect.ts";
export { isSecretName } from "../platform/secrets/heuristics.ts";
export { withheldVariables } from "../platform/secrets/inheritance.ts";
export { SecretMasker } from "../platform/secrets/masker.ts";
export { expandConfigValue } from "../providers/config-value.ts";
export { requirePrice } from "../providers/cost.ts";
export { THINKING_LEVELS } from "../providers/model.ts";
export { formatCount, formatDuration, markdownGist } from "../render/format.ts";
export { revealControls } from "../render/sanitize.ts";
export { quoteContextFile } from "../runtime/agent/prompt/system-prompt.ts";
export { TrustStore } from "../runtime/config/trust.ts";
export { describeLoadFailure } from "../runtime/extensions/loading/describe-failure.ts";
export { contextFilesIn } from "../runtime/resources/context-files.ts";
export { parseSlashCommand } from "../runtime/resources/expand.ts";
export { mentionedFiles } from "../runtime/resources/prompts/mentions.ts";
export { readPromptFile } from "../runtime/resources/prompts/prompt-file.ts";
export { CLAUDE_COMMAND } from "../runtime/resources/prompts/prompt-templates.ts";
export { CODE_BLOCK, fillTemplate, splitArguments } from "../runtime/resources/prompts/template-arguments.ts";
export { fenced } from "../runtime/session/messages.ts";
export { StructuredOutput } from "../runtime/tasks/structured-output.ts";
export { toolMeant } from "../tools/arguments/spellings.ts";
export type { HunkRow } from "../tools/edit/change-details.ts";
export { realPathOf } from "../tools/files/file-path.ts";
export { clipMiddle } from "../tools/output/clip-middle.ts";
export { posixShell } from "../tools/shell/shells.ts";
export { parseArguments } from "../tools/tool.ts";
export { matchesTool, mcpNamespace } from "../tools/tool-matcher.ts";

export { type BackgroundWork, panelWhileBusy, registerWork } from "../ui/tasks/background-work.ts";
export { noticeRenderer } from "../ui/tasks/notice.ts";

/** Required, not imported: it is needed synchronously, and must stay out of start-up. */
export const lineDiff = (): typeof import("../tools/edit/change-details.ts") =>
  require("../tools/edit/change-details.ts");
export const condenseOutput = lazily(async () => (await import("../tools/shell/shown-output.ts")).condenseOutput);
export const documentToText = lazily(async () => (await import("../tools/documents/document-text.ts")).documentToText);
export const documentTypeOf = lazily(async () => (await import("../tools/documents/document-text.ts")).documentTypeOf);
export const loadSyntaxParser = async () => (await import("../tools/syntax/parser.ts")).withSyntaxTree;
export const ripgrepPath = async () => (await import("../tools/search/ripgrep-path.ts")).rgPath;
export const ripgrepRecords = lazily(async () => (await import("../tools/search/ripgrep.ts")).ripgrepRecords);
export const rankTools = lazily(async () => (await import("../runtime/extensions/tools/ranking.ts")).rankTools);
export const readTranscript = lazily(async () => (await import("../ui/tasks/transcript.ts")).readTranscript);
export { parseKeepingDigits } from "../platform/big-integers.ts";
