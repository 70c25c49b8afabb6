import { type Diagnostic, messageOf } from "../../platform/errors.ts";
import { VERSION } from "../../platform/product.ts";
import type { ImageContent } from "../../providers/messages.ts";
import type { AgentSessionRuntime } from "../../runtime/agent/session-runtime.ts";
import { SettingsManager } from "../../runtime/config/settings-manager.ts";
import type { App } from "./app.ts";
import { type Assembly, assemble } from "./assemble.ts";
import { ExitHandler } from "./exit-handler.ts";
import { Notices } from "./notices.ts";
import { type StartupPrompts, startupPrompts } from "./startup-prompts.ts";
import { TerminalUI } from "./terminal-ui.ts";

/** Background tasks wait until the launch, and a prompt typed straight away, have had the processor. */
const BACKGROUND_DELAY_MS = 2_000;

export interface Launch {
  runtime: AgentSessionRuntime;
  /** Sent one after the other. */
  initialPrompts: readonly { text: string; images?: ImageContent[] }[];
  warnings: readonly Diagnostic[];
}

export interface InteractiveOptions {
  agentDir: string;
  verbose: boolean;
  /** Makes the session. The terminal is already taken, so that keys are kept; it must print nothing. */
  start(prompts: StartupPrompts): Promise<Launch>;
}

/** Runs the terminal interface, and resolves with the exit code. If `start` throws, so does this. */
export async function runInteractive({ agentDir, verbose, start }: InteractiveOptions): Promise<number> {
  const ui = new TerminalUI(SettingsManager.create(process.cwd(), agentDir).values);
  const exitHandler = new ExitHandler(ui);
  const notices = new Notices();
  using _console = notices.captureConsole();
  ui.open(agentDir);
  try {
    const launch = await Promise.race([start(startupPrompts(ui, notices)), exitHandler.code]);
    if (typeof launch === "number") return launch;
    const assembly = assemble({ ui, runtime: launch.runtime, verbose, quit: () => void exitHandler.exit(0) });
    exitHandler.running = { runtime: launch.runtime, report: (error) => notices.add("error", messageOf(error)) };
    assembly.app.attempt(() => begin(assembly, launch, notices));
    return await exitHandler.code;
  } finally {
    ui.screen.close();
  }
}

async function begin({ app, submitter, frontend }: Assembly, launch: Launch, notices: Notices): Promise<void> {
  const { runtime, view, transcript, ui } = app;
  runtime.setRebindSession(() => view.bind(frontend));
  const bound = view.bind(frontend);
  app.configuration.report(launch.warnings);
  notices.showIn(transcript);
  ui.screen.drawNow();
  setTimeout(() => app.attempt(() => runBackgroundTasks(app)), BACKGROUND_DELAY_MS).unref();
  const { lastChangelogVersion = VERSION } = ui.settings();
  if (lastChangelogVersion !== VERSION) await showWhatsNew(app, lastChangelogVersion);
  await bound;

  if (!app.session.model) await (await import("../commands/first-run.ts")).guideFirstRun(app);
  for (const { text, images = [] } of launch.initialPrompts) {
    await app.session.waitForIdle();
    // A script may be passing on text that is not its own, which must never reach the shell as a "!" command.
    if (text.startsWith("/")) await submitter.submit({ kind: "command", text, images });
    else if (app.session.model) await submitter.submit({ kind: "prompt", text, images });
    else app.editor.restore({ text, images });
  }
}

async function runBackgroundTasks({ session, transcript, configuration }: App): Promise<void> {
  const { agentDir, settingsManager, modelRuntime } = session;
  const hasRunBefore = settingsManager.layers.some(
    ({ directory, raw }) => directory === agentDir && "lastChangelogVersion" in raw,
  );
  if (!hasRunBefore) {
    const { unimportedPiConfig } = await import("../../runtime/config/unimported-pi-config.ts");
    configuration.report(unimportedPiConfig(agentDir, modelRuntime));
  }
  const { afterLaunch } = await import("./update-check.ts");
  const announced = afterLaunch(settingsManager).then((notice) => notice && transcript.notice("info", notice));
  await Promise.all([announced, modelRuntime.refresh()]);
}

/** Says what has changed since the version that last ran. In a resumed session it is only mentioned. */
async function showWhatsNew({ session, transcript }: App, lastVersion: string): Promise<void> {
  const { changesSince } = await import("./changelog.ts");
  const changes = changesSince(lastVersion);
  if (!changes) return;
  const brief = session.settingsManager.values.collapseChangelog || session.sessionManager.totals.totalMessages > 0;
  transcript.notice("info", `Updated to ${VERSION}.${brief ? " /changelog lists the changes." : ""}`);
  if (!brief) transcript.appendMarkdown(changes);
}
