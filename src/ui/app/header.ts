import { relative } from "node:path";
import { abbreviateHome, isInside } from "../../platform/paths.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import { displayNameOf } from "../../runtime/resources/source-info.ts";
import { startupHeader } from "../screen/header.ts";
import type { View } from "../screen/view.ts";
import type { ViewContext } from "../widgets/view-context.ts";

/** The top of the transcript: the first keys to know, and what was loaded. */
export function headerFor(session: AgentSession, { theme, keys }: ViewContext, verbose: boolean): View | undefined {
  const quiet = !verbose && session.settingsManager.values.quietStartup;
  if (quiet === true) return undefined;
  const hints = [
    { key: "/", label: "commands" },
    { key: "@", label: "files" },
    { key: "!", label: "shell" },
    { key: keys.text("app.palette"), label: "palette" },
    { key: keys.text("app.interrupt"), label: "stop" },
    { key: keys.text("app.exit"), label: "quit" },
    { key: "/hotkeys", label: "all keys" },
  ];
  return startupHeader({ theme, hints, resources: quiet ? [] : loadedResources(session, verbose) });
}

function loadedResources(session: AgentSession, verbose: boolean): { label: string; names: string[] }[] {
  const { cwd, resourceLoader, extensionHost, scopedModels } = session;
  const { contextFiles, skills, prompts } = resourceLoader.current;
  const locate = (path: string): string => (isInside(cwd, path) ? relative(cwd, path) : abbreviateHome(path));
  const extensions = extensionHost.extensions.filter(({ bundled }) => verbose || !bundled);
  return [
    { label: "Context", names: contextFiles.map(({ path }) => locate(path)) },
    { label: "Skills", names: skills.map(({ name }) => name) },
    { label: "Prompts", names: prompts.map(({ name }) => `/${name}`) },
    { label: "Extensions", names: extensions.map(({ path }) => (verbose ? locate(path) : displayNameOf(path))) },
    { label: "Models", names: scopedModels.map(({ model }) => model.id) },
  ];
}
