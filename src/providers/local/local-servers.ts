import { withTimeout } from "../../platform/concurrency.ts";
import { isOffline } from "../../platform/environment.ts";
import { errorCode, messageOf, UserError } from "../../platform/errors.ts";
import type { ModelCatalog } from "../catalog/model-catalog.ts";
import type { ProviderEntry } from "../catalog/provider.ts";
import { type Model, modelKey } from "../model.ts";
import { type Endpoints, fetchJson } from "../request/endpoint.ts";
import { withoutVersion } from "../request/http.ts";
import type { Probe, ServedModel, ServerClient } from "./probe.ts";

const DISCOVERY_LIMIT_MS = 3_000;
/** By provider id. */
const PROBES: Record<string, () => Promise<Probe>> = {
  "llama.cpp": async () => (await import("./llama-cpp.ts")).llamaCpp,
  ollama: async () => (await import("./ollama.ts")).ollama,
  lmstudio: async () => (await import("./lm-studio.ts")).lmStudio,
};

interface LocalModel {
  id: string;
  /** What is served, if it is loaded; else what was last served, or a cautious guess. */
  contextWindow: number;
  loaded: boolean;
  /** Whether `load` and `unload` apply. */
  canLoad: boolean;
}

export interface LocalServer {
  provider: string;
  name: string;
  baseUrl: string;
  models: LocalModel[];
}

interface ProbedServer extends ServerClient {
  entry: ProviderEntry;
  root: string;
  probe: Probe;
}

type ModelName = Pick<Model, "provider" | "id">;

/** Ollama, llama.cpp and LM Studio: what they serve, and with how much context. */
export class LocalServers {
  /** The models whose served window this process has asked for. */
  private readonly measured = new Set<string>();

  constructor(
    private readonly catalog: ModelCatalog,
    private readonly endpoints: Endpoints,
  ) {}

  /** The servers that answer. Their models are remembered; a server that is down keeps those that it had. */
  async discover(signal?: AbortSignal): Promise<LocalServer[]> {
    if (isOffline()) return [];
    const deadline = withTimeout(signal, DISCOVERY_LIMIT_MS);
    const local = this.catalog.providers().filter(({ builtIn }) => builtIn?.discovery === "local");
    const results = await Promise.allSettled(
      local.map(async (entry) => this.listModels(await this.connect(entry.id, deadline))),
    );
    return results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  }

  load(model: ModelName, signal?: AbortSignal): Promise<void> {
    return this.command("load", model, signal);
  }

  unload(model: ModelName, signal?: AbortSignal): Promise<void> {
    this.measured.delete(modelKey(model));
    return this.command("unload", model, signal);
  }

  /** Before a model's first request, has it loaded and corrects its window in place. A failure is left to the request. */
  async prepare(model: Model, signal: AbortSignal): Promise<void> {
    if (this.catalog.entryOf(model).builtIn?.discovery !== "local" || this.measured.has(modelKey(model))) return;
    try {
      const server = await this.connect(model.provider, signal, model.baseUrl);
      const served = async (): Promise<LocalModel | undefined> =>
        (await this.listModels(server)).models.find(({ id }) => id === model.id || id === `${model.id}:latest`);
      let live = await served();
      if (live && !live.loaded) {
        await server.probe.load?.(server, live.id);
        live = await served();
      }
      if (live && !live.loaded) return;
      if (live) this.catalog.setServedWindow(model, live.contextWindow);
    } catch (error) {
      // A server that is down may be up next time. One that answers in another way, as behind a proxy, always will.
      if (signal.aborted || errorCode(error) !== undefined) return;
    }
    this.measured.add(modelKey(model));
  }

  private async command(action: "load" | "unload", { provider, id }: ModelName, signal?: AbortSignal): Promise<void> {
    const server = await this.connect(provider, signal);
    const { entry, probe, root } = server;
    const command = probe[action];
    if (!command) throw new UserError(`${entry.name} does not ${action} models on request.`);
    try {
      await command(server, id);
      await this.listModels(server);
    } catch (error) {
      signal?.throwIfAborted();
      const problem = `${entry.name} at ${root} could not ${action} ${id}: ${errorCode(error) ?? messageOf(error)}.`;
      throw new UserError(`${problem} Check that it runs with --models-dir.`);
    }
  }

  private async connect(provider: string, signal: AbortSignal | undefined, baseUrl?: string): Promise<ProbedServer> {
    const entry = this.catalog.entryOf({ provider });
    const probe = await PROBES[entry.id]?.();
    if (!probe) throw new UserError(`${entry.name} is not a local server.`);
    const endpoint = await this.endpoints.ofProvider(entry, baseUrl);
    const root = withoutVersion(endpoint.baseUrl);
    const call: ServerClient["call"] = (path, schema, body) =>
      fetchJson(endpoint, root + path, schema, { body, signal });
    return { entry, probe, root, signal, call };
  }

  private async listModels(server: ProbedServer): Promise<LocalServer> {
    const { entry, probe, root } = server;
    const remembered = new Map(this.catalog.discoveredModels(entry.id).map((model) => [model.id, model]));
    const complete = (model: ServedModel): ServedModel & LocalModel => {
      const known = remembered.get(model.id);
      const contextWindow = model.contextWindow ?? known?.contextWindow ?? probe.assumedWindow;
      return { ...(!model.loaded && known), ...model, contextWindow, canLoad: model.canLoad ?? false };
    };
    const models = (await probe.list(server)).map(complete);
    const definitions = models.map(({ loaded: _loaded, canLoad: _canLoad, ...definition }) => definition);
    await this.catalog.remember(entry.id, definitions);
    return { provider: entry.id, name: entry.name, baseUrl: root, models };
  }
}
