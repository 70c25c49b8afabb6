// Counts what would be masked in a folder that holds no secrets: bun scripts/false-alarms.ts [folder] [--list]

import { join } from "node:path";
import { KnownSecrets } from "../src/platform/secrets/known-secrets.ts";

const folder = Bun.argv.slice(2).find((word) => word !== "--list") ?? "node_modules";
const totals = { files: 0, megabytes: 0, filesWithAlarms: 0, alarms: 0, milliseconds: 0 };
const byName: Record<string, number> = {};
for await (const name of new Bun.Glob("**/*").scan({ cwd: folder, dot: true })) {
  const file = Bun.file(join(folder, name));
  if ((await file.slice(0, 8_192).bytes()).includes(0)) continue;
  const text = await file.text();
  const startedAt = performance.now();
  const findings = new Map(
    new KnownSecrets({ cwd: folder, agentDir: folder }).find(text).map((finding) => [finding.start, finding]),
  );
  totals.milliseconds += performance.now() - startedAt;
  totals.files++;
  totals.megabytes += file.size / 1e6;
  totals.alarms += findings.size;
  if (findings.size > 0) totals.filesWithAlarms++;
  for (const { name: kind, start, end } of findings.values()) {
    byName[kind] = (byName[kind] ?? 0) + 1;
    const context = JSON.stringify(text.slice(Math.max(0, start - 30), Math.min(end, start + 50)));
    if (Bun.argv.includes("--list")) console.log(`${kind}\t${name}\t${context}`);
  }
}
console.log(totals, byName);
