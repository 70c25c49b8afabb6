// Makes each session of one process from its command line: the first, and those that take its place.

import { relative } from "node:path";
import { type Diagnostic, describeDiagnostic, UserError } from "../../platform/errors.ts";
import { withCurrentModel } from "../../runtime/agent/model-selection.ts";
import type { SessionRequest } from "../../runtime/agent/session-runtime.ts";
import { setMainSession } from "../../runtime/extensions/current-session.ts";
import { type CreateAgentSessionResult, createAgentSessionFromServices } from "../../sdk/create-session.ts";
import type { AgentSessionServices, ServicesOptions } from "../../sdk/services.ts";
import { type Arguments, type Inputs, resolveInputs } from "../arguments.ts";
import { trustOverrideOf } from "../options.ts";
import { reportDiagnostic } from "../process.ts";
import { createServices, type ModelOptions, modelOptionsOf, toolChoiceOf } from "./session-options.ts";

export interface CreatedSession extends CreateAgentSessionResult {
  inputs: Inputs;
  /** What the options gave cause to say. The session has diagnostics of its own. */
  warnings: Diagnostic[];
}

export class SessionFactory {
  /** The latest of each folder worked in so far, whose trust is not asked about again. */
  private readonly services = new Map<string, AgentSessionServices>();
  /** Read once: after a login the same `--model` could name another provider, which would be sent `--api-key`. */
  private models: ModelOptions | undefined;

  /** `base` is for the folder that the command line was given in. */
  constructor(
    private readonly args: Arguments,
    private readonly base: ServicesOptions,
  ) {}

  async servicesFor(cwd: string): Promise<AgentSessionServices> {
    const [first] = this.services.values();
    const override = trustOverrideOf(this.args.options);
    // `--approve` covers the folder that it was given in, and the first session's. `--no-approve` covers all.
    const elsewhere = override === false || !first ? override : undefined;
    const given = cwd === this.base.cwd ? (override ?? this.base.projectTrusted) : elsewhere;
    const projectTrusted = this.services.get(cwd)?.settingsManager.projectTrusted ?? given;
    const services = await createServices({ ...this.base, cwd, modelRuntime: first?.modelRuntime, projectTrusted });
    this.services.set(cwd, services);
    return services;
  }

  /** `remarks` join the warnings. */
  async make(services: AgentSessionServices, request: SessionRequest, remarks: string[] = []): Promise<CreatedSession> {
    const { options } = this.args;
    const { modelRuntime } = services;
    await modelRuntime.refreshIfUnlisted(options.model, options.provider);
    const { model } = this.models ?? {};
    this.models ??= modelOptionsOf(options, modelRuntime);
    const made = await createAgentSessionFromServices({
      ...toolChoiceOf(options),
      ...this.models,
      ...(model && withCurrentModel({ model }, modelRuntime)),
      ...request,
      services,
    });
    setMainSession(made.session);
    const inputs = this.resolveFlags(made, request);
    const messages = [...this.models.warnings.splice(0), ...this.warningsAbout(made), ...remarks];
    const created = {
      ...made,
      inputs,
      warnings: messages.map((message): Diagnostic => ({ type: "warning", message })),
    };
    if (!this.base.askTrust) await admitHeadless(created);
    return created;
  }

  private resolveFlags({ session }: CreateAgentSessionResult, { sessionStartEvent }: SessionRequest): Inputs {
    const { registry, diagnostics } = session.extensionHost;
    // The flag of an extension that failed to load must not hide that failure, nor end a change of session.
    const isLenient = sessionStartEvent !== undefined || diagnostics.some(({ type }) => type === "error");
    const inputs = resolveInputs(this.args.words, registry.flags, isLenient);
    registry.flagValues = inputs.flags;
    for (const { name, check } of registry.flags) {
      const value = inputs.flags.get(name);
      if (typeof value === "string") check?.(value);
    }
    return inputs;
  }

  private *warningsAbout({ session, services, modelFallbackMessage }: CreateAgentSessionResult): Generator<string> {
    const { model, modelRuntime, unknownToolNames } = session;
    // MCP servers connect later, so their tools' names cannot be checked yet.
    for (const name of unknownToolNames.filter((each) => !each.startsWith("mcp__"))) {
      yield `There is no tool named "${name}". Check its spelling in the tool options.`;
    }
    const withheld = services.withheld.map((path) => relative(services.cwd, path)).join(", ");
    const hasTrustCommand = this.base.askTrust || this.args.options.mode === "acp";
    const remedy = hasTrustCommand ? "Use /trust to change that." : "Pass --approve to load them.";
    if (withheld) yield `This project is not trusted, so these were left out: ${withheld}. ${remedy}`;
    // A login that only pi has may be why the user lacks the model that they expect.
    const { piAdvice } = modelRuntime.credentials.store;
    if (piAdvice && (!model || !modelRuntime.hasConfiguredAuth(model) || modelFallbackMessage)) yield piAdvice;
  }
}

/** Without a screen: says what was left out, and refuses to go on without something that may be a guard. */
async function admitHeadless({ session, warnings }: CreatedSession): Promise<void> {
  const diagnostics = session.secrets.mask([...session.diagnostics, ...warnings]);
  for (const diagnostic of diagnostics) if (diagnostic.type === "warning") reportDiagnostic(diagnostic);
  const errors = diagnostics.filter(({ type }) => type === "error").map(describeDiagnostic);
  if (errors.length === 0) return;
  await session.dispose();
  throw new UserError(
    [...errors, "Not started, because the part that failed to load may be a guard on your tools."].join("\n"),
  );
}
