import { clipMiddle, describeIssues, formatDuration, tryOr } from "atomic-agent/internal";
import {
  type ExtensionAPI,
  type ExtensionToolContext,
  type InputContent,
  messageOf,
  prepareImage,
  type ToolResult,
  textBlock,
  UserError,
} from "atomic-agent/plugin";
import * as z from "zod";
import { ScriptServices, summaryOf } from "./requests.ts";
import { runScript } from "./sandbox/run-script.ts";
import { loadStore, saveChanges } from "./store.ts";

const BYTES_PER_TOKEN = 4;
const MAX_IMAGES = 20;
const MAX_ERROR_CHARS = 4_000;
const DAY_MS = 86_400_000;

const Options = z.strictObject({
  max_output_tokens: z.int().positive().default(10_000),
  timeout_ms: z.int().positive().max(DAY_MS).optional(),
});

export async function execute(
  written: string,
  pi: ExtensionAPI,
  ctx: ExtensionToolContext,
  signal: AbortSignal,
): Promise<ToolResult> {
  const code = /^\s*```\w*\n(.*)\n```\s*$/s.exec(written)?.[1] ?? written;
  const options = optionsOf(code);
  const services = new ScriptServices(pi, ctx);
  await services.prepareFor(code, signal);
  const startedAt = performance.now();
  const { output, ending } = await runScript(
    { code, tools: services.tools.map(summaryOf), store: loadStore(ctx.sessionManager) },
    { serve: (request, ended) => services.serve(request, ended), signal, timeoutMs: options.timeout_ms },
  );
  const wallTimeMs = Math.round(performance.now() - startedAt);
  if (ending.type === "completed") saveChanges(pi, ending.changes);

  const printed = output.flatMap((item) => (item.type === "text" ? item.text : [])).join("\n");
  const report = [
    `Script ${ending.type} in ${formatDuration(wallTimeMs)}.`,
    await clipMiddle(ctx.maskSecrets(printed), options.max_output_tokens * BYTES_PER_TOKEN, (whole) =>
      ctx.saveOutput(whole, "txt"),
    ),
    ending.type === "failed" &&
      `${ctx.maskSecrets(ending.error).slice(0, MAX_ERROR_CHARS)}\nIts tool calls are not undone.`,
  ];
  const images = await imageBlocks(output.flatMap((item) => (item.type === "image" ? item.data : [])));
  const content = [textBlock(report.filter(Boolean).join("\n")), ...images];
  return { content, details: { wallTimeMs }, isError: ending.type === "failed" };
}

function optionsOf(code: string): z.output<typeof Options> {
  const written: unknown = tryOr(() => JSON.parse(/^\s*\/\/\s*@options:(.*)/.exec(code)?.[1] ?? "{}"));
  const { data, error } = Options.safeParse(written);
  if (data) return data;
  const problem = written === undefined ? "it is not JSON" : describeIssues(error);
  throw new UserError(`Invalid @options line: ${problem}. Write it as // @options: {"timeout_ms": 60000}`);
}

async function imageBlocks(images: readonly string[]): Promise<InputContent[]> {
  const blocks = images.slice(0, MAX_IMAGES).map((data) =>
    prepareImage(Buffer.from(data, "base64")).then(
      ({ image }) => image,
      (error) => textBlock(messageOf(error)),
    ),
  );
  const rest = images.length > MAX_IMAGES ? [textBlock(`Only the first ${MAX_IMAGES} images are shown.`)] : [];
  return [...(await Promise.all(blocks)), ...rest];
}
