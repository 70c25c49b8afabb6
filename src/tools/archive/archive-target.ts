// a.zip:member, a.tar.gz:folder and a.gz, for read, search and write.

import { existsSync } from "node:fs";
import { messageOf, UserError } from "../../platform/errors.ts";
import { readWholeFile } from "../files/editable-file.ts";
import { realPathOf } from "../files/file-path.ts";
import { innerText, recordShown } from "../files/inner-text.ts";
import { formatSize } from "../output/truncate.ts";
import { linesOfContent, presentContent } from "../read/present-content.ts";
import { isEmptySelector, splitSelector } from "../targets/selector.ts";
import type { SearchSource, Target, TargetContext } from "../targets/target.ts";
import { decodeText } from "../text/encoding.ts";
import { plainView, rewriteText } from "../text/text-view.ts";
import { textResult } from "../tool.ts";
import { assertMayOverwrite } from "../write/overwrite-check.ts";
import { withoutPastedRows } from "../write/pasted-rows.ts";
import { type ArchiveEntry, MAX_ARCHIVE_BYTES, MAX_MEMBER_BYTES, memberName } from "./archive.ts";
import { openArchive, soleMemberOf } from "./open-archive.ts";

const MAX_LISTED = 500;
const ESCAPING_NAME = /^\/|^[a-z]:\/|(^|\/)\.\.(\/|$)/i;

/** `inner` is what follows the colon of `a.zip:docs/a.txt:1-5`. */
export async function archiveTarget(
  path: string,
  inner: string,
  { session, ...origin }: TargetContext,
): Promise<Target> {
  const name = session.nameOf(path);
  const load = (): Buffer => readWholeFile(path, name, MAX_ARCHIVE_BYTES);
  const stored = existsSync(path) ? load() : undefined;
  const archive = await session.archives.get(path, stored ?? Buffer.of(), async () => {
    const value = explained(name, () => openArchive(path, stored ?? Buffer.of()));
    return { value, size: value.size };
  });

  // The colon is put back, since the selector may be all that there is.
  const isMember = (address: string): boolean => archive.members.some((each) => `:${each.name}` === address);
  const { name: address, selector } = splitSelector(`:${memberName(inner)}`, isMember);
  /** The name of a member or a folder; "" for the whole archive. */
  const wanted = memberName(address.slice(1)) || (soleMemberOf(path) ?? "");
  if (ESCAPING_NAME.test(wanted)) {
    throw new UserError(`${wanted} leads outside the archive. Name a member without .. or a leading slash.`);
  }
  const label = wanted ? `${name}:${wanted}` : name;
  const place = { path, inner: wanted };
  const member = archive.members.findLast((each) => each.name === wanted && each.kind !== "directory");
  const below = archive.members.filter((each) => !wanted || `${each.name}/`.startsWith(`${wanted}/`));

  function folder(): ArchiveEntry[] {
    // Only write may name an archive that does not exist, and this is the usual error for that.
    if (!stored) load();
    if (!wanted || below.length > 0) return below;
    throw new UserError(`${name} has no member ${wanted}. Read ${name} to list its members.`);
  }
  const contentOf = (entry: ArchiveEntry): Buffer =>
    explained(`${name}:${entry.name}`, () => {
      if (entry.kind === "link") throw new Error("it is a link or a special file, which is never followed");
      if (entry.size > MAX_MEMBER_BYTES) throw new Error(`it unpacks to more than ${formatSize(MAX_MEMBER_BYTES)}`);
      return entry.content();
    });

  return {
    read(window) {
      const content = member ? { name: label, bytes: contentOf(member) } : { name: label, text: listingOf(folder()) };
      const shown = { ...selector, ...window };
      return presentContent(content, { selector: shown, source: "archive", place: member && place }, session);
    },

    async searchSources() {
      const source = (file: ArchiveEntry, lines: string[] | undefined, why = "binary"): SearchSource => {
        const whySkipped = lines ? undefined : why;
        return { kind: "text", name: `${name}:${file.name}`, lines: lines ?? [], ranges: selector.ranges, whySkipped };
      };
      if (member) return [source(member, await linesOfContent({ name: label, bytes: contentOf(member) }, session))];
      const all = folder().filter(({ kind }) => kind === "file");
      const { files = [], huge = [] } = Object.groupBy(all, ({ size }) => (size > MAX_MEMBER_BYTES ? "huge" : "files"));
      if (files.reduce((total, { size }) => total + size, 0) > MAX_ARCHIVE_BYTES) {
        throw new UserError(`${name} unpacks to more than ${formatSize(MAX_ARCHIVE_BYTES)}. Search a part of it.`);
      }
      const skipped = huge.map((file) => source(file, undefined, `over ${formatSize(MAX_MEMBER_BYTES)}`));
      return [...skipped, ...files.map((file) => source(file, decodeText(contentOf(file))?.lines))];
    },

    async write(written) {
      if (!wanted || !isEmptySelector(selector)) {
        throw new UserError(`${name} is an archive. Write one whole member, as in ${name}:docs/a.txt.`);
      }
      // The new file could not be extracted beside such a member, or only through a link.
      const isAbove = (each: ArchiveEntry): boolean => each.kind !== "directory" && wanted.startsWith(`${each.name}/`);
      const obstacle = !member && (below[0] ?? archive.members.find(isAbove));
      if (obstacle) throw new UserError(`${label} clashes with the member ${obstacle.name}. Choose another name.`);

      const old = decodeText(member ? contentOf(member) : Buffer.of());
      if (!old) throw new UserError(`${label} is binary, and text would destroy it. Use bash to replace it.`);
      const restore = session.environment.secrets.restorerFor({ realPath: session.resolve(label), text: old.text });
      const content = withoutPastedRows(restore(written), old.lines, session);
      const bytes = member ? rewriteText(plainView(old, label), content) : Buffer.from(content);
      const [before, after] = [
        innerText(label, place, old.lines),
        innerText(label, place, decodeText(bytes)?.lines ?? []),
      ];
      if (member) assertMayOverwrite(before, session.snapshots, after.lines);

      const packed = explained(label, () => archive.with(wanted, bytes));
      const change = { name, path: realPathOf(path), before: stored && { bytes: stored }, after: { bytes: packed } };
      const texts = [{ name: label, before: before.text, after: after.text }];
      await session.environment.writer.write([change], { ...origin, texts });
      const report = `${member ? "Replaced" : "Added"} ${label} (${formatSize(bytes.length)}).`;
      return textResult(report, { resolvedPath: path, snapshots: [recordShown(after, session.snapshots)] });
    },
  };
}

function listingOf(members: readonly ArchiveEntry[]): string {
  const rows = members.slice(0, MAX_LISTED).map(({ name, kind, size }) => {
    if (kind === "directory") return `${name}/`;
    return `${name}  ${kind === "link" ? kind : formatSize(size)}`;
  });
  if (members.length > MAX_LISTED) rows.push(`[Showing ${MAX_LISTED} of ${members.length} members. Name a folder.]`);
  return rows.join("\n");
}

function explained<T>(label: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const cause = error instanceof RangeError ? "it is damaged" : messageOf(error);
    throw new UserError(`Cannot use ${label}: ${cause}. It is unchanged; try unzip, tar or gzip in bash.`);
  }
}
