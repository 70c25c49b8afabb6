import { join } from "node:path";
import { type Diagnostic, messageOf } from "../../platform/errors.ts";
import { VERSION } from "../../platform/product.ts";
import type { ImageContent } from "../../providers/messages.ts";
import type { AgentSessionRuntime } from "../../runtime/agent/session-runtime.ts";
import { SettingsManager } from "../../runtime/config/settings-manager.ts";
import type { App } from "./app.ts";
import { type Assembly, assemble } from "./assemble.ts";
import { Exits } from "./exits.ts";
import { Notices } from "./notices.ts";
import { Stage } from "./stage.ts";
import { type StartupPrompts, startupPrompts } from "./startup-prompts.ts";

/** Chores wait until the launch, and a prompt typed straight away, have had the processor. */
const CHORE_DELAY_MS = 2_000;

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
  const stage = new Stage(SettingsManager.create(process.cwd(), agentDir).values);
  const exits = new Exits(stage);
  const notices = new Notices();
  using _console = notices.captureConsole();
  stage.keys.load(join(agentDir, "keybindings.json"));
  stage.open();
  try {
    const launch = await Promise.race([start(startupPrompts(stage, notices)), exits.code]);
    if (typeof launch === "number") return launch;
    const assembly = assemble({ stage, runtime: launch.runtime, verbose, quit: () => void exits.leave(0) });
    exits.occupancy = { runtime: launch.runtime, report: (error) => notices.add("error", messageOf(error)) };
    assembly.app.attempt(() => begin(assembly, launch, notices));
    return await exits.code;
  } finally {
    stage.screen.close();
  }
}

async function begin({ app, submitter, frontend }: Assembly, launch: Launch, notices: Notices): Promise<void> {
  const { runtime, view, transcript, stage } = app;
  runtime.setRebindSession(() => view.bind(frontend));
  const bound = view.bind(frontend);
  app.configuration.report(launch.warnings);
  notices.showIn(transcript);
  stage.screen.drawNow();
  setTimeout(() => app.attempt(() => doChores(app)), CHORE_DELAY_MS).unref();
  const { lastChangelogVersion = VERSION } = stage.settings();
  if (lastChangelogVersion !== VERSION) (await import("./whats-new.ts")).showWhatsNew(app, lastChangelogVersion);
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

async function doChores({ session, transcript, configuration }: App): Promise<void> {
  const { agentDir, settingsManager, modelRuntime } = session;
  const hasRunBefore = settingsManager.layers.some(
    ({ directory, raw }) => directory === agentDir && "lastChangelogVersion" in raw,
  );
  if (!hasRunBefore) {
    const { leftWithPi } = await import("../../runtime/config/left-with-pi.ts");
    configuration.report(leftWithPi(agentDir, modelRuntime));
  }
  const { afterLaunch } = await import("../../runtime/updates/after-launch.ts");
  const announced = afterLaunch(settingsManager).then((notice) => notice && transcript.notice("info", notice));
  await Promise.all([announced, modelRuntime.refresh()]);
}
