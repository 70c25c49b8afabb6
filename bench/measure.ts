// Takes one measurement, and prints its figures as JSON. usage: bun measure.ts <scenario> <command...>
// It is a process of its own because Linux starts a child's peak memory at that of its parent.

import { Workspace } from "../test/support/workspace.ts";
import { agentScenarios } from "./agent-scenarios.ts";

const [name = "", ...agent] = process.argv.slice(2);
using workspace = new Workspace({ agent });
console.log(JSON.stringify(await agentScenarios[name]?.measure(workspace)));
