// One conversation in an editor. Each has its own folder, extensions and MCP servers.

import { isAbsolute } from "node:path";
import * as acp from "@agentclientprotocol/sdk";
import { describeDiagnostic, UserError } from "../../../platform/errors.ts";
import type { JsonObject } from "../../../platform/json-file.ts";
import { isDirectory } from "../../../platform/paths.ts";
import type { AssistantMessage } from "../../../providers/messages.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import { BUILTIN_COMMANDS } from "../../../runtime/agent/builtin-commands.ts";
import { NO_CREDENTIALS_HELP } from "../../../runtime/agent/model-selection.ts";
import { TrustStore } from "../../../runtime/config/trust.ts";
import type { Command } from "../../../runtime/extensions/commands.ts";
import { describeExtensionError } from "../../../runtime/extensions/frontend.ts";
import { inlineExtension } from "../../../runtime/extensions/source.ts";
import type { Arguments } from "../../arguments.ts";
import { type Started, start } from "../../startup/start.ts";
import { configOptionsOf } from "./config-options.ts";
import { createPermissionUI } from "./permissions.ts";
import { promptOf } from "./prompt-content.ts";
import { unsavedChangesGuard } from "./unsaved-changes.ts";
import { noticeUpdate, UpdateTranslator } from "./updates.ts";

const { session: methods } = acp.methods.client;

interface Turn {
  cancelled?: boolean;
  answer?: AssistantMessage;
  isAtLimit?: boolean;
}

export class EditorSession {
  readonly id: string;
  private readonly bound: Promise<void>;
  /** The last update that was sent. They go out in order. */
  private sent: Promise<unknown> = Promise.resolve();
  /** The prompts that await a response. One that comes while the agent works steers it, and ends with the first. */
  private readonly turns = new Set<Turn>();

  static async start(
    args: Arguments,
    request: acp.NewSessionRequest,
    client: acp.AgentContext,
    sharesBuffers: boolean,
  ): Promise<EditorSession> {
    const { cwd, mcpServers } = request;
    if (!isAbsolute(cwd) || !isDirectory(cwd)) throw new UserError(`${cwd} is not the absolute path of a folder.`);
    const readBuffer = async (path: string): Promise<string> =>
      (await client.request(acp.methods.client.fs.readTextFile, { sessionId, path })).content;
    const editor = inlineExtension("editor", (pi) => {
      // They go to whichever extension speaks MCP.
      for (const server of mcpServers) pi.registerMcpServer(server.name.replace(/[^\w-]/g, "_"), mcpConfigOf(server));
    });
    const extensions = sharesBuffers ? [editor, unsavedChangesGuard(readBuffer)] : [editor];
    const started = await start(args, { cwd, extensions });
    const { sessionId, model } = started.runtime.session;
    if (model) return new EditorSession(started, client);
    await started.runtime.dispose();
    throw acp.RequestError.authRequired(undefined, NO_CREDENTIALS_HELP);
  }

  private constructor(
    private readonly started: Started,
    private readonly client: acp.AgentContext,
  ) {
    this.id = this.agent.sessionId;
    started.runtime.setRebindSession((session) => this.bind(session));
    // An editor drops whatever comes before the response that tells it the session's id.
    this.bound = Bun.sleep(1).then(() => {
      for (const warning of started.warnings) this.send(noticeUpdate(describeDiagnostic(warning)));
      return this.bind(this.agent);
    });
  }

  get agent(): AgentSession {
    return this.started.runtime.session;
  }

  async replay(): Promise<void> {
    new UpdateTranslator(this.agent).history().forEach(this.send);
    await this.sent;
  }

  async prompt(blocks: readonly acp.ContentBlock[]): Promise<acp.PromptResponse> {
    const turn: Turn = {};
    this.turns.add(turn);
    await this.bound;
    try {
      if (turn.cancelled) return { stopReason: "cancelled" };
      const { text, images } = promptOf(blocks, this.agent.secrets);
      await this.agent.prompt(text, { images, source: "rpc", streamingBehavior: "steer" });
      await this.agent.waitForIdle();
    } catch (error) {
      if (!turn.cancelled) throw error;
    } finally {
      this.turns.delete(turn);
    }
    await this.sent;
    if (turn.isAtLimit && !turn.cancelled) return { stopReason: "max_turn_requests" };
    if (turn.cancelled || turn.answer?.stopReason === "aborted") return { stopReason: "cancelled" };
    if (turn.answer?.refusal) return { stopReason: "refusal" };
    if (turn.answer?.stopReason === "error") throw new UserError(turn.answer.errorMessage);
    return { stopReason: turn.answer?.stopReason === "length" ? "max_tokens" : "end_turn" };
  }

  cancel(): Promise<void> {
    for (const turn of this.turns) turn.cancelled = true;
    return this.agent.abort();
  }

  private async bind(session: AgentSession): Promise<void> {
    const { id: sessionId, client, send } = this;
    const translator = new UpdateTranslator(session);
    session.subscribe((event) => {
      for (const turn of this.turns) {
        if (event.type === "agent_settled") turn.isAtLimit = event.result.status === "limit";
        if (event.type === "message_end" && event.message.role === "assistant") turn.answer = event.message;
      }
      translator.live(event).forEach(send);
    });
    const followCommands = (): void => {
      session.extensionHost.registry.changes.subscribe((what) => what === "commands" && send(commandsUpdate(session)));
      send(commandsUpdate(session));
    };
    session.onExtensionsReplaced(followCommands);
    await session.bindExtensions({
      mode: "rpc",
      ui: createPermissionUI((question) => client.request(methods.requestPermission, { sessionId, ...question }), send),
      commands: [trustCommand(session)],
      actions: this.started.runtime.actions,
      onError: (error) => send(noticeUpdate(describeExtensionError(error))),
    });
    followCommands();
    void session.modelRuntime.refresh().then(({ updated }) => {
      if (updated) send({ sessionUpdate: "config_option_update", configOptions: configOptionsOf(session) });
    });
  }

  private readonly send = (update: acp.SessionUpdate): void => {
    // A failure means that the editor has gone, which ends the process anyway.
    this.sent = Promise.allSettled([this.client.notify(methods.update, { sessionId: this.id, update })]);
  };
}

/** Not a command of every mode, since piped text must not be able to grant trust. */
function trustCommand(session: AgentSession): Command {
  return {
    name: "trust",
    description: "Trust this project, and load its settings, extensions and context files",
    source: "builtin",
    async run() {
      await new TrustStore(session.agentDir).save(session.cwd, true);
      session.settingsManager.setProjectTrusted(true);
      const reloaded = await BUILTIN_COMMANDS.reload.run(session);
      session.extensionHost.print(`${session.cwd} is trusted. ${reloaded}`);
    },
  };
}

function commandsUpdate({ extensionHost }: AgentSession): acp.SessionUpdate {
  const availableCommands = extensionHost.commands.map(({ name, description = name, source, argumentHint }) => ({
    name,
    description,
    ...((argumentHint || source !== "builtin") && { input: { hint: argumentHint ?? "" } }),
  }));
  return { sessionUpdate: "available_commands_update", availableCommands };
}

function mcpConfigOf(server: acp.McpServer): JsonObject {
  // The editor's values are final, where those of mcp.json may name a variable or a command.
  const literals = (pairs: readonly { name: string; value: string }[]): JsonObject =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value.replace(/^!|\$/g, "$$$&")]));
  return "url" in server
    ? { type: server.type, url: server.url, headers: literals(server.headers) }
    : { command: server.command, args: server.args, env: literals(server.env) };
}
