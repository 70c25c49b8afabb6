// The sessions that one editor has open. Each has its own folder, extensions and MCP servers.

import { isAbsolute } from "node:path";
import * as acp from "@agentclientprotocol/sdk";
import { UserError } from "../../../platform/errors.ts";
import { isDirectory } from "../../../platform/paths.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import { NO_CREDENTIALS_HELP } from "../../../runtime/agent/model-selection.ts";
import type { Arguments } from "../../arguments.ts";
import { storeBeforeTrust } from "../../startup/storage.ts";
import { startHeadless } from "../headless.ts";
import { configOptionsOf } from "./config-options.ts";
import { EditorSession } from "./editor-session.ts";
import { editorMcpServers } from "./mcp-servers.ts";

export class EditorSessions {
  readonly #args: Arguments;
  readonly #open = new Map<string, EditorSession>();

  constructor(args: Arguments) {
    this.#args = args;
  }

  get agents(): AgentSession[] {
    return [...this.#open.values()].map(({ agent }) => agent);
  }

  get(sessionId: string): EditorSession {
    const session = this.#open.get(sessionId);
    if (!session) throw new UserError(`The session ${sessionId} is not open. Load it first.`);
    return session;
  }

  async create(request: acp.NewSessionRequest, client: acp.AgentContext): Promise<acp.NewSessionResponse> {
    const session = await this.#start(request, client);
    return { sessionId: session.id, configOptions: configOptionsOf(session.agent) };
  }

  async load(request: acp.LoadSessionRequest, client: acp.AgentContext): Promise<acp.LoadSessionResponse> {
    const session = this.#open.get(request.sessionId) ?? (await this.#start(request, client, request.sessionId));
    await session.replay();
    return { configOptions: configOptionsOf(session.agent) };
  }

  async list({ cwd }: acp.ListSessionsRequest): Promise<acp.ListSessionsResponse> {
    const store = await storeBeforeTrust(this.#args.options, cwd ?? process.cwd());
    const sessions = (await store.list(cwd ? "project" : "all")).map((info) => ({
      sessionId: info.id,
      cwd: info.cwd,
      title: info.name ?? info.firstMessage,
      updatedAt: info.modified.toISOString(),
    }));
    return { sessions };
  }

  async close(sessionId: string): Promise<void> {
    const { agent } = this.get(sessionId);
    this.#open.delete(sessionId);
    await agent.dispose();
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.#open.keys()].map((id) => this.close(id)));
  }

  async #start(
    { cwd, mcpServers }: acp.NewSessionRequest,
    client: acp.AgentContext,
    stored?: string,
  ): Promise<EditorSession> {
    if (!isAbsolute(cwd) || !isDirectory(cwd)) {
      throw new UserError(`${cwd} is not the absolute path of a folder.`);
    }
    const options = { ...this.#args.options, ...(stored !== undefined && { session: stored }) };
    const started = await startHeadless(
      { ...this.#args, options },
      { cwd, extensions: [editorMcpServers(mcpServers)] },
    );
    if (!started.runtime.session.model) {
      await started.runtime.dispose();
      throw acp.RequestError.authRequired(undefined, NO_CREDENTIALS_HELP);
    }
    const session = new EditorSession(started, client);
    this.#open.set(session.id, session);
    return session;
  }
}
