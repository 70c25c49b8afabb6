// Needs pi on PATH. It tries the packages of the npm project that PI_PACKAGES names, installed as pi would have them.

import { describe, test } from "bun:test";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { AGENT, Workspace } from "../support/workspace.ts";
import { JOBS } from "./pi-package-jobs.ts";

const installs = process.env.PI_PACKAGES!;
const { dependencies } = JSON.parse(readFileSync(join(installs, "package.json"), "utf8"));

/** A home of pi's, from which models.json has been copied to ours. */
function piHome(name: string, agent: string[]): Workspace {
  const w = new Workspace({ agent });
  const folder = join(w.home, ".pi/agent");
  const models = JSON.parse(w.text(join(w.agentDir, "models.json")));
  models.providers.scripted.models.push({ id: "other" });
  const settings = {
    defaultProvider: "scripted",
    defaultModel: "scripted-1",
    theme: "dark",
    packages: [`npm:${name}`],
  };
  mkdirSync(folder, { recursive: true });
  symlinkSync(installs, join(folder, "npm"));
  w.write(join(folder, "models.json"), JSON.stringify(models));
  w.write(join(folder, "settings.json"), JSON.stringify(settings));
  w.config("models.json", models);
  rmSync(join(w.agentDir, "settings.json"));
  delete w.env.PI_CODING_AGENT_DIR;
  // A package that starts `pi` must reach the agent under test.
  const hasPi = (PATH: string) => agent === AGENT && Bun.which("pi", { PATH });
  w.env.PATH = w.env.PATH.split(delimiter)
    .filter((each) => !hasPi(each))
    .join(delimiter);
  return w;
}

describe.each(Object.keys(JOBS).filter((name) => name in dependencies))("%s does its main job", (name) => {
  test.each([
    ["pi", ["pi"]],
    ["atomic", AGENT],
  ])("in %s", async (_, agent) => {
    using w = piHome(name, agent);
    await JOBS[name](w, join(installs, "node_modules", name));
  });
});
