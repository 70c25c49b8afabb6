// What one session does with the servers. It is loaded when a file of a served language is first used.

import { extname } from "node:path";
import { isJsonObject, settleWithin } from "atomic-agent/internal";
import * as plugin from "atomic-agent/plugin";
import type { LanguageServer } from "./language-server.ts";
import { Listing } from "./listing.ts";
import { NewErrors } from "./new-errors.ts";
import { ServerPool } from "./pool.ts";
import { decodeSource, readSources } from "./project.ts";
import { type LspInput, type Settings, serverConfigs } from "./settings.ts";
import { runAction } from "./tool.ts";

const MAX_REPORTED = 8;

export class LspSession {
  private readonly pool: ServerPool;
  private readonly errors = new Map<LanguageServer, NewErrors>();
  private readonly unformatted = new Set<string>();

  constructor(
    private readonly pi: plugin.ExtensionAPI,
    private readonly settings: Settings,
    shutdown: plugin.Emitter<void>,
  ) {
    this.pool = pi.shared(ServerPool, () => new ServerPool(shutdown));
  }

  /** Starts the file's server, which then loads the project while the model thinks. */
  warmUp(file: string): void {
    const path = this.resolve(file);
    const server = this.settings.diagnostics ? this.serverFor(path, true) : undefined;
    if (server && !server.isStarted) server.use(async (client) => client.show(readSources([path]))).catch(() => {});
  }

  noteChanges(changes: readonly plugin.FileChange[]): void {
    for (const { path, before, after } of changes) {
      if (before?.isLink || after?.isLink) continue;
      this.unformatted.add(path);
      const server = this.settings.diagnostics ? this.serverFor(path, true) : undefined;
      const text = server && (before ? decodeSource(before.bytes) : "");
      if (!server || text === undefined) continue;
      const errors = this.errors.get(server) ?? new NewErrors(server);
      this.errors.set(server, errors);
      errors.noteChange(path, text);
    }
  }

  /** Formats what a reply changed, and adds the errors that it brought to its last result. */
  async review(
    result: plugin.ExtensionEvent<"tool_result">,
    ctx: plugin.ExtensionContext,
  ): Promise<plugin.EventResult<"tool_result"> | undefined> {
    const { format: formatters, waitMs } = this.settings;
    const listing = new Listing(ctx, result.toolCallId);
    for (const path of this.unformatted) {
      this.unformatted.delete(path);
      if (!formatters || this.isSandboxed) continue;
      const { format } = await import("./format.ts");
      await format(path, formatters, ctx, listing).catch((error) =>
        this.pi.warn(`${path} was not formatted: ${plugin.messageOf(error)}`),
      );
    }
    const all = this.isSandboxed ? [] : [...this.errors.values()];
    await settleWithin(
      all.map((errors) => errors.check()),
      waitMs,
      ctx.signal,
    ).catch(() => {});
    // The model may have run the compiler itself.
    const output = result.toolName === "bash" ? plugin.textOf(result.content) : "";
    const problems = all.flatMap((errors) => errors.take()).filter(({ message }) => !output.includes(message));
    if (problems.length > 0) listing.say("New errors:");
    await listing.addProblems(problems, MAX_REPORTED);
    if (!listing.text) return undefined;

    const { content, details = {}, structuredContent } = result;
    const tagged = isJsonObject(details) && {
      ...details,
      snapshots: [details.snapshots ?? [], listing.snapshots].flat(),
    };
    return { content: [...content, plugin.textBlock(listing.text)], details: tagged || details, structuredContent };
  }

  async run(
    input: LspInput,
    toolCallId: string,
    signal: AbortSignal,
    ctx: plugin.ExtensionToolContext,
  ): Promise<plugin.ToolResult> {
    const path = this.resolve(input.path);
    const server = this.serverFor(path);
    if (!server)
      throw new plugin.UserError(
        `No language server here takes ${extname(path) || "such"} files at that path. Use search and edit.`,
      );
    if (input.action === "rename" && !this.pi.getActiveTools().some((name) => name === "edit" || name === "write"))
      throw new plugin.UserError("This session may not change files.");
    const listing = new Listing(ctx, toolCallId);
    await runAction({ ...input, path }, { server, ctx, signal, listing });
    return plugin.textResult(listing.text, { snapshots: listing.snapshots });
  }

  /** A model that may write the project's programs must not get them run outside its sandbox. */
  private get isSandboxed(): boolean {
    const query = { isSandboxed: false };
    this.pi.events.emit("sandbox:query", query);
    return query.isSandboxed;
  }

  private resolve(path: string): string {
    return plugin.canonicalPath(plugin.resolvePath(path, this.pi.cwd));
  }

  private serverFor(path: string, isCertain = false): LanguageServer | undefined {
    if (this.isSandboxed) return undefined;
    return this.pool.serverFor(path, this.pi.cwd, serverConfigs(this.settings), isCertain);
  }
}
