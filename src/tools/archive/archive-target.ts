// a.zip:member, a.tar.gz:folder and a.gz, for read, search and write.

import { existsSync } from "node:fs";
import { messageOf, UserError } from "../../platform/errors.ts";
import { commitWrites } from "../files/commit.ts";
import { readWholeFile } from "../files/editable-file.ts";
import { realPathOf } from "../files/file-path.ts";
import { withFilesLocked } from "../files/file-queue.ts";
import { assertNoMask } from "../files/mask-guard.ts";
import { formatSize } from "../output/truncate.ts";
import { presentContent } from "../read/present-content.ts";
import { isEmptySelector, type Selector, splitSelector } from "../targets/selector.ts";
import type { Haystack, Target, TargetContext } from "../targets/target.ts";
import { decodeText } from "../text/encoding.ts";
import { rewriteText } from "../text/rewrite.ts";
import { spliceBytes } from "../text/splice-bytes.ts";
import { textResult } from "../tool.ts";
import { type Archive, MAX_ARCHIVE_BYTES, MAX_MEMBER_BYTES, type Member, memberName } from "./archive.ts";
import { openArchive, soleMemberOf } from "./open-archive.ts";

const MAX_LISTED = 500;

interface Opened {
  archive: Archive;
  /** The member or folder that the address names; "" for the whole archive. */
  wanted: string;
  member: Member | undefined;
  selector: Selector;
}

export function archiveTarget(path: string, inner: string, { session, signal }: TargetContext): Target {
  const name = session.nameOf(path);
  const load = (): Buffer => readWholeFile(path, name, MAX_ARCHIVE_BYTES);
  const open = (bytes: Buffer): Opened =>
    locate(
      explained(name, () => openArchive(path, bytes)),
      inner,
      soleMemberOf(path),
    );

  return {
    async read(window) {
      const opened = open(load());
      const { member } = opened;
      const content = member
        ? { name: `${name}:${member.name}`, bytes: contentOf(member, name) }
        : { name: `${name}:${opened.wanted}`.replace(/:$/, ""), text: listing(membersBelow(opened, name)) };
      return presentContent(content, { selector: { ...opened.selector, ...window }, source: "archive" }, session);
    },

    async haystacks() {
      const opened = open(load());
      const files = opened.member ? [opened.member] : membersBelow(opened, name).filter(({ kind }) => kind === "file");
      if (files.reduce((total, { size }) => total + size, 0) > MAX_ARCHIVE_BYTES) {
        throw new UserError(
          `${name} unpacks to more than ${formatSize(MAX_ARCHIVE_BYTES)}. Search one folder or member of it.`,
        );
      }
      return files.map((file): Haystack => {
        const lines = decodeText(contentOf(file, name))?.lines ?? [];
        return { kind: "text", name: `${name}:${file.name}`, lines, ranges: opened.selector.ranges };
      });
    },

    write: (content) =>
      withFilesLocked([path], () => {
        const before = existsSync(path) ? load() : undefined;
        const opened = open(before ?? Buffer.of());
        assertWritable(opened, name);
        const { archive, wanted, member } = opened;
        const label = `${name}:${wanted}`;
        const old = member && decodeText(contentOf(member, name));
        if (member && !old)
          throw new UserError(`${label} is binary, and text would destroy it. Use bash to replace it.`);
        assertNoMask([content], old?.text ?? "", session.environment);
        const bytes = old
          ? rewriteText({ ...old, bytesAfter: (change) => spliceBytes(old, change, label) }, content)
          : Buffer.from(content);
        const after = explained(label, () => archive.with(wanted, bytes));
        signal.throwIfAborted();
        commitWrites([{ name, realPath: realPathOf(path), before, after }]);
        return textResult(`${member ? "Replaced" : "Added"} ${label} (${formatSize(bytes.length)}).`, {
          resolvedPath: path,
        });
      }),
  };
}

function locate(archive: Archive, inner: string, sole: string | undefined): Opened {
  const named = (address: string): string => memberName(address.slice(1));
  const isMember = (address: string): boolean => archive.members.some(({ name }) => name === named(address));
  const { name: address, selector } = splitSelector(`:${inner}`, isMember);
  const wanted = named(address) || (sole ?? "");
  if (/^\/|^[a-z]:\/|(^|\/)\.\.(\/|$)/i.test(wanted)) {
    throw new UserError(`${wanted} leads outside the archive. Name a member without .. or a leading slash.`);
  }
  return {
    archive,
    wanted,
    selector,
    member: archive.members.findLast(({ name, kind }) => name === wanted && kind !== "directory"),
  };
}

function membersBelow({ archive, wanted }: Opened, name: string): Member[] {
  const members = archive.members.filter((member) => !wanted || `${member.name}/`.startsWith(`${wanted}/`));
  if (wanted && members.length === 0)
    throw new UserError(`${name} has no member ${wanted}. Read ${name} to list its members.`);
  return members;
}

function listing(members: Member[]): string {
  const describe = ({ name, kind, size }: Member): string =>
    kind === "directory" ? `${name}/` : `${name}  ${kind === "link" ? "link" : formatSize(size)}`;
  const notice = `[Showing ${MAX_LISTED} of ${members.length} members. Name a folder to list only that.]`;
  return [...members.slice(0, MAX_LISTED).map(describe), ...(members.length > MAX_LISTED ? [notice] : [])].join("\n");
}

function contentOf(member: Member, archiveName: string): Buffer {
  return explained(`${archiveName}:${member.name}`, () => {
    if (member.kind === "link") throw new Error("it is a link or a special file, which is never followed");
    if (member.size > MAX_MEMBER_BYTES) throw new Error(`it unpacks to more than ${formatSize(MAX_MEMBER_BYTES)}`);
    return member.content();
  });
}

function assertWritable({ archive, wanted, member, selector }: Opened, name: string): void {
  if (!wanted || !isEmptySelector(selector))
    throw new UserError(`${name} is an archive. Write one whole member, as in ${name}:docs/a.txt.`);
  const obstacle = archive.members.find((other) =>
    other.kind === "directory"
      ? other.name === wanted
      : other.name.startsWith(`${wanted}/`) || wanted.startsWith(`${other.name}/`),
  );
  if (obstacle && !member)
    throw new UserError(`${name}:${wanted} clashes with the member ${obstacle.name}. Choose another name.`);
}

function explained<T>(label: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const cause = error instanceof RangeError ? "it is damaged" : messageOf(error);
    throw new UserError(
      `Cannot use ${label}: ${cause}. Nothing was changed; unzip, tar or gzip in bash may cope with it.`,
    );
  }
}
