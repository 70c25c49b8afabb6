import changelog from "../../../CHANGELOG.md" with { type: "text" };

/** The changelog's sections for the releases after `version`, as Markdown; empty if there are none. */
export function changesSince(version: string): string {
  const isNewer = (section: string): boolean =>
    Bun.semver.satisfies(/^## (\S+)/.exec(section)?.[1] ?? "", `>${version}`);
  return changelog
    .split(/^(?=## )/m)
    .filter(isNewer)
    .join("");
}
