import { abbreviateHome } from "../../platform/paths.ts";
import { type ConfiguredPackage, mayLoad } from "../../runtime/resources/packages/configured.ts";
import { versionOf } from "../../runtime/resources/packages/manifest.ts";
import { identityOf, isPinned } from "../../runtime/resources/packages/source.ts";
import { helpOf, Invocation, say } from "./invocation.ts";

export const HELP = helpOf("list\nLists your packages and a trusted project's, with their locations.\n");

export async function run(argv: string[]): Promise<number> {
  const invocation = new Invocation(argv, HELP, "none");
  const [user, project] = [invocation.packagesOf("user"), invocation.packagesOf("project")];
  const twinOf = ({ source }: ConfiguredPackage, among: ConfiguredPackage[]): ConfiguredPackage | undefined =>
    among.find((other) => identityOf(other.source) === identityOf(source));
  const userRows = user.map((each) => {
    const twin = twinOf(each, project);
    return describe(each, twin && `${twin.entry.autoload === false ? "adjusted" : "replaced"} by the project`);
  });
  const projectRows = project
    .filter((each) => each.entry.autoload !== false || !twinOf(each, user))
    .map((each) => describe(each));

  if (userRows.length > 0) say(`User packages:\n${userRows.join("\n")}`);
  if (projectRows.length > 0) say(`Project packages:\n${projectRows.join("\n")}`);
  if (userRows.length + projectRows.length === 0) say('Nothing is installed. See "atomic install --help".');
  return invocation.reportProblems();
}

function describe(configured: ConfiguredPackage, remark?: string): string {
  const { source, entry, deltas, installed } = configured;
  const filtered = [entry, ...deltas].some((each) => configured.kinds.some((kind) => each[kind]));
  const notes = [
    installed ? versionOf(installed.root) : "not installed",
    installed?.fits === false && "not the requested version",
    source.kind !== "local" && isPinned(source) && "pinned",
    mayLoad(configured) ? filtered && "filtered" : "turned off",
    remark,
  ].filter(Boolean);
  const place = installed && installed.root !== entry.source ? `\n    ${abbreviateHome(installed.root)}` : "";
  return `  ${entry.source}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}${place}`;
}
