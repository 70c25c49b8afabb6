// The user's and the project's set-up, read as a real start would read it.

import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { readJsonObject } from "../../platform/json-file.ts";
import { abbreviateHome, getAgentDir } from "../../platform/paths.ts";
import { uniqueBy } from "../../platform/unique.ts";
import { modelKey } from "../../providers/model.ts";
import { ModelRuntime } from "../../providers/model-runtime.ts";
import { readThemeFile } from "../../render/theme/theme-file.ts";
import { chooseInitialModel } from "../../runtime/agent/initial-model.ts";
import { SettingsManager } from "../../runtime/config/settings-manager.ts";
import { TrustStore } from "../../runtime/config/trust.ts";
import { unimportedPiConfig } from "../../runtime/config/unimported-pi-config.ts";
import { SessionManager } from "../../runtime/session/session-manager.ts";
import type { AgentSessionServices } from "../../sdk/services.ts";
import { readKeybindingsFile } from "../../ui/keys/keybindings-file.ts";
import { absent, attempt, broken, type Finding, findingOf, good, type Topic, warning } from "./finding.ts";

const UNCHECKED = "credentials, trust and extensions cannot be checked until that is fixed";

/** In place of the services, it may be given the reason why they could not be made. */
export async function checkConfiguration(services: AgentSessionServices | string): Promise<Topic[]> {
  if (typeof services === "string") {
    // Only the files can be examined then. One of them is the usual cause.
    const findings = uniqueBy([...(await checkFiles(SettingsManager.create())), broken(services)], ({ text }) => text);
    return [["Configuration", [...findings, absent(UNCHECKED)]]];
  }
  const reported: Topic[] = [];
  return [
    ["Configuration", await checkFiles(services.settingsManager)],
    ["Credentials", await attempt(() => checkCredentials(services))],
    ["Trust", [checkTrust(services)]],
    ["Extensions and resources", await attempt(() => checkExtensions(services, reported))],
    ...reported,
  ];
}

async function checkFiles(settings: SettingsManager): Promise<Finding[]> {
  const agentDir = getAgentDir();
  const inAgentDir = (name: string): string => join(agentDir, name);
  const problems = await Promise.all([
    settings.diagnostics.map(findingOf),
    attempt(async () => {
      const models = await ModelRuntime.create({ agentDir });
      return [...models.diagnostics, ...unimportedPiConfig(agentDir, models)].map(findingOf);
    }),
    // Loading the models stops at a broken models.json, before it has read this.
    problemsOf(() => readJsonObject(inAgentDir("auth.json"))),
    attempt(() => readKeybindingsFile(inAgentDir("keybindings.json")).diagnostics.map(findingOf)),
    problemsOf(() => new TrustStore(agentDir).find(process.cwd())),
  ]).then((lists) => uniqueBy(lists.flat(), ({ text }) => text));

  const present = [
    ...settings.layers.map(({ directory }) => join(directory, "settings.json")),
    ...["models.json", "auth.json", "keybindings.json", "trust.json"].map(inAgentDir),
  ].filter((path) => existsSync(path));
  const sound = present.filter((path) => !problems.some(({ text }) => text.includes(path)));
  if (present.length === 0) return [absent(`no files yet in ${abbreviateHome(agentDir)}`), ...problems];
  return [...sound.map((path) => good(abbreviateHome(path))), ...problems];
}

/** For a check that only throws. */
function problemsOf(check: () => unknown): Promise<Finding[]> {
  return attempt(() => Promise.try(check).then(() => []));
}

function checkCredentials({ cwd, modelRuntime, settingsManager }: AgentSessionServices): Finding[] {
  const { catalog, credentials } = modelRuntime;
  const present = catalog.providers().flatMap((entry) => {
    const status = credentials.status(entry);
    if (!status || status.isKeyless) return [];
    return good(`${entry.id}: ${status.authType === "oauth" ? "login" : "key"} from ${status.source}`);
  });
  const log = SessionManager.inMemory(cwd);
  const { model, fallbackMessage } = chooseInitialModel({}, modelRuntime, settingsManager.values, log);
  if (!model) return [...present, warning("No model is ready. Set a provider's key, or run atomic and type /login.")];
  return [...present, fallbackMessage ? warning(fallbackMessage) : good(`starts with ${modelKey(model)}`)];
}

function checkTrust({ cwd, settingsManager, withheld }: AgentSessionServices): Finding {
  const project = abbreviateHome(cwd);
  if (settingsManager.projectTrusted) return good(`${project} is trusted`);
  if (withheld.length === 0) return absent(`${project} is not trusted, and has no files that need trust`);
  const names = withheld.map((path) => relative(cwd, path)).join(", ");
  return warning(`${project} is not trusted, so these are left out: ${names}. Use /trust or --approve.`);
}

async function checkExtensions(services: AgentSessionServices, reported: Topic[]): Promise<Finding[]> {
  const host = await services.takeHost();
  await host.emit({ type: "doctor", report: (title, findings) => reported.push([title, findings]) });
  const { skills, prompts, themePaths, contextFiles, diagnostics } = services.resourceLoader.current;
  const timed = (name: string, loadMs: number): string => `${name} (${loadMs.toFixed(1)} ms)`;
  const bundled = host.extensions.filter((extension) => extension.bundled);
  const installed = host.extensions.filter((extension) => !extension.bundled);
  const themes = await Promise.all(themePaths.map(({ path }) => problemsOf(() => readThemeFile(path))));
  return [
    good(`bundled: ${bundled.map(({ path, loadMs }) => timed(path.replace(/^<builtin:|>$/g, ""), loadMs)).join(", ")}`),
    ...installed.map(({ path, loadMs }) => good(timed(abbreviateHome(path), loadMs))),
    good(
      `skills: ${skills.length}, prompt templates: ${prompts.length}, themes: ${themePaths.length}, context files: ${contextFiles.length}`,
    ),
    ...[...host.diagnostics, ...diagnostics].map(findingOf),
    ...themes.flat(),
  ];
}
