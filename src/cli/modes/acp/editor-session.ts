// One conversation in an editor.

import * as acp from "@agentclientprotocol/sdk";
import { describeDiagnostic, UserError } from "../../../platform/errors.ts";
import type { AssistantMessage } from "../../../providers/messages.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import { BUILTIN_COMMANDS } from "../../../runtime/agent/builtin-commands.ts";
import { TrustStore } from "../../../runtime/config/trust.ts";
import type { ExtensionUI } from "../../../runtime/extensions/api/ui.ts";
import type { Command } from "../../../runtime/extensions/commands.ts";
import { describeExtensionError } from "../../../runtime/extensions/frontend.ts";
import type { Started } from "../../startup/start.ts";
import { applyConfigOption, configOptionsOf } from "./config-options.ts";
import { createPermissionUI } from "./permissions.ts";
import { promptOf } from "./prompt-content.ts";
import { noticeUpdate, UpdateTranslator } from "./updates.ts";

const { session: clientMethods } = acp.methods.client;

interface Turn {
  cancelled: boolean;
  answer?: AssistantMessage;
  isAtLimit?: boolean;
}

export class EditorSession {
  readonly id: string;
  readonly #runtime: Started["runtime"];
  readonly #client: acp.AgentContext;
  readonly #ui: ExtensionUI;
  readonly #started: Promise<void>;
  /** The last update that was sent. They go out in order. */
  #sent: Promise<unknown> = Promise.resolve();
  /** The prompts that await a response. One that comes while the agent works steers it, and ends with the first. */
  readonly #turns = new Set<Turn>();

  constructor({ runtime, warnings }: Started, client: acp.AgentContext) {
    this.id = runtime.session.sessionId;
    this.#runtime = runtime;
    this.#client = client;
    this.#ui = createPermissionUI({
      request: (question) => client.request(clientMethods.requestPermission, { sessionId: this.id, ...question }),
      send: (update) => this.#send(update),
      notify: (message) => this.#send(noticeUpdate(message)),
    });
    runtime.setRebindSession((session) => this.#bind(session));
    // An editor drops whatever comes before the response that tells it the session's id.
    this.#started = Bun.sleep(1).then(() => {
      for (const warning of warnings) this.#send(noticeUpdate(describeDiagnostic(warning)));
      return this.#bind(runtime.session);
    });
  }

  get agent(): AgentSession {
    return this.#runtime.session;
  }

  async replay(): Promise<void> {
    for (const update of new UpdateTranslator(this.agent).history()) this.#send(update);
    await this.#sent;
  }

  async prompt(blocks: readonly acp.ContentBlock[]): Promise<acp.PromptResponse> {
    const turn: Turn = { cancelled: false };
    this.#turns.add(turn);
    await this.#started;
    try {
      if (!turn.cancelled) await this.#submit(promptOf(blocks, this.agent.secrets));
    } catch (error) {
      if (!turn.cancelled) throw error;
    } finally {
      this.#turns.delete(turn);
    }
    await this.#sent;
    if (turn.isAtLimit && !turn.cancelled) return { stopReason: "max_turn_requests" };
    if (turn.cancelled || turn.answer?.stopReason === "aborted") return { stopReason: "cancelled" };
    if (turn.answer?.refusal) return { stopReason: "refusal" };
    if (turn.answer?.stopReason === "error") throw new UserError(turn.answer.errorMessage);
    return { stopReason: turn.answer?.stopReason === "length" ? "max_tokens" : "end_turn" };
  }

  cancel(): Promise<void> {
    for (const turn of this.#turns) turn.cancelled = true;
    return this.agent.abort();
  }

  async configure(id: string, value: string): Promise<acp.SetSessionConfigOptionResponse> {
    await applyConfigOption(this.agent, id, value);
    return { configOptions: configOptionsOf(this.agent) };
  }

  async #submit({ text, images }: ReturnType<typeof promptOf>): Promise<void> {
    await this.agent.prompt(text, { images, source: "rpc", streamingBehavior: "steer" });
    await this.agent.waitForIdle();
  }

  async #bind(session: AgentSession): Promise<void> {
    const translator = new UpdateTranslator(session);
    session.subscribe((event) => {
      if (event.type === "agent_settled")
        for (const turn of this.#turns) turn.isAtLimit = event.result.status === "limit";
      if (event.type === "message_end" && event.message.role === "assistant") {
        for (const turn of this.#turns) turn.answer = event.message;
      }
      for (const update of translator.live(event)) this.#send(update);
    });
    const announceCommands = (): void =>
      this.#send({ sessionUpdate: "available_commands_update", availableCommands: availableCommands(session) });
    const followCommands = (): void => {
      session.extensionHost.registry.changes.subscribe((change) => change === "commands" && announceCommands());
      announceCommands();
    };
    session.onExtensionsReplaced(followCommands);
    await session.bindExtensions({
      mode: "rpc",
      ui: this.#ui,
      commands: [trustCommand(session)],
      actions: this.#runtime.actions,
      onError: (error) => this.#send(noticeUpdate(describeExtensionError(error))),
    });
    followCommands();
    void this.#refreshModels(session);
  }

  async #refreshModels(session: AgentSession): Promise<void> {
    const { updated } = await session.modelRuntime.refresh();
    if (updated) this.#send({ sessionUpdate: "config_option_update", configOptions: configOptionsOf(session) });
  }

  #send(update: acp.SessionUpdate): void {
    // A failure means that the editor has gone, which ends the process anyway.
    this.#sent = Promise.allSettled([this.#client.notify(clientMethods.update, { sessionId: this.id, update })]);
  }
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

function availableCommands({ extensionHost }: AgentSession): acp.AvailableCommand[] {
  return extensionHost.commands.map(({ name, description = name, source, argumentHint }) => ({
    name,
    description,
    ...((argumentHint || source !== "builtin") && { input: { hint: argumentHint ?? "" } }),
  }));
}
