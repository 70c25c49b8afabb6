import type { Diagnostic } from "../../platform/errors.ts";
import { VERSION } from "../../platform/product.ts";
import type { ImageContent } from "../../providers/messages.ts";
import type { AgentSessionRuntime } from "../../runtime/agent/session-runtime.ts";
import { SettingsManager } from "../../runtime/config/settings-manager.ts";
import { App } from "./app.ts";
import { assemble } from "./assemble.ts";
import { ExitHandler } from "./exit-handler.ts";
import { Submitter } from "./input/submitter.ts";
import { Notices } from "./notices.ts";
import { type StartupPrompts, startupPrompts } from "./startup-prompts.ts";
import { TerminalUI } from "./terminal-ui.ts";

/** Background tasks wait until the launch, and a prompt typed straight away, have had the processor. */
const BACKGROUND_DELAY_MS = 2_000;

interface Launch {
  runtime: AgentSessionRuntime;
  /** Sent one after the other. */
  initialPrompts: readonly { text: string; images?: ImageContent[] }[];
  warnings: readonly Diagnostic[];
}

/**
 * Runs the terminal interface, and resolves with the exit code. `start` makes the session. The terminal is already
 * taken by then, so that keys are kept, and it must print nothing. If it throws, so does this.
 */
export async function runInteractive(
  start: (ask: StartupPrompts) => Promise<Launch>,
  verbose = false,
): Promise<number> {
  const ui = new TerminalUI(SettingsManager.create().values);
  const exits = new ExitHandler(ui);
  const notices = new Notices();
  using _console = notices.captureConsole();
  const quit = (): void => void exits.exit(0);
  return await exits.run(async () => {
    const launch = await start(startupPrompts(ui, notices, quit));
    const app = new App(ui, launch.runtime, quit, verbose);
    exits.app = app;
    const submitter = new Submitter(app);
    const bind = assemble(app, submitter);
    app.runtime.setRebindSession(bind);
    const bound = bind();
    app.configuration.report(launch.warnings);
    notices.showIn(app.transcript);
    ui.screen.drawNow();
    app.attempt(() => begin(app, bound, submitter, launch));
    return exits.code;
  });
}

async function begin(app: App, bound: Promise<void>, submitter: Submitter, launch: Launch): Promise<void> {
  const later = () => import("./update-check.ts");
  setTimeout(() => app.attempt(async () => (await later()).runBackgroundTasks(app)), BACKGROUND_DELAY_MS).unref();
  const { lastChangelogVersion = VERSION } = app.ui.settings();
  if (lastChangelogVersion !== VERSION) (await later()).showWhatsNew(app, lastChangelogVersion);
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
