import type { App } from "../app/app.ts";
import { choose } from "../dialogs/choice.tsx";
import { whileWaiting } from "../dialogs/wait-dialog.tsx";

/** Loads and unloads the models of a llama.cpp router, until the user closes the list. */
export async function manageLocalModels({ session, ui }: App): Promise<void> {
  const { localServers } = session.modelRuntime;
  for (;;) {
    const servers = await ui.input.hold(localServers.discover());
    const choices = servers.flatMap(({ provider, models }) =>
      models
        .filter(({ canLoad }) => canLoad)
        .map(({ id, loaded }) => ({
          value: { provider, id, loaded },
          label: id,
          detail: loaded ? "loaded" : "not loaded",
        })),
    );
    const model = await choose(ui, { title: "Load or unload a local model", choices });
    if (!model) return;
    if (model.loaded) await whileWaiting(ui, `Unloading ${model.id}`, () => localServers.unload(model));
    else await whileWaiting(ui, `Loading ${model.id}`, (signal) => localServers.load(model, signal));
  }
}
