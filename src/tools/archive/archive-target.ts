// a.zip:member, a.tar.gz:folder and a.gz, for read, search and write.

import { existsSync } from "node:fs";
import { messageOf, UserError } from "../../platform/errors.ts";
import type { ReadDetails, WriteDetails } from "../details.ts";
import { readWholeFile } from "../files/editable-file.ts";
import { realPathOf } from "../files/file-path.ts";
import { innerText, type NamedText, recordShown } from "../files/inner-text.ts";
import { formatSize } from "../output/truncate.ts";
import { linesOfContent, presentContent } from "../read/present-content.ts";
import { isEmptySelector, type Selector } from "../targets/selector.ts";
import type { SearchSource, Target, TargetContext } from "../targets/target.ts";
import { decodeText } from "../text/encoding.ts";
import { plainView, rewriteText } from "../text/text-view.ts";
import { type ToolResult, textResult } from "../tool.ts";
import { assertMayOverwrite } from "../write/overwrite-check.ts";
import { withoutPastedRows } from "../write/pasted-rows.ts";
import { type ArchiveEntry, MAX_ARCHIVE_BYTES, MAX_MEMBER_BYTES } from "./archive.ts";
import { listingOf, locateMember, type MemberAddress, obstacleTo } from "./member-address.ts";
import { openArchive, soleMemberOf } from "./open-archive.ts";

export class ArchiveTarget implements Target {
  readonly #path: string;
  readonly #name: string;
  readonly #inner: string;
  readonly #context: TargetContext;

  constructor(path: string, inner: string, context: TargetContext) {
    this.#path = path;
    this.#name = context.session.nameOf(path);
    this.#inner = inner;
    this.#context = context;
  }

  async read(window?: Selector): Promise<ToolResult<ReadDetails>> {
    const address = await this.#locate(this.#load());
    const { member, wanted, selector } = address;
    const name = wanted ? `${this.#name}:${wanted}` : this.#name;
    const content = member
      ? { name, bytes: this.#contentOf(member) }
      : { name, text: listingOf(this.#membersAt(address)) };
    const place = member && { path: this.#path, inner: wanted };
    return presentContent(
      content,
      { selector: { ...selector, ...window }, source: "archive", place },
      this.#context.session,
    );
  }

  async searchSources(): Promise<SearchSource[]> {
    const address = await this.#locate(this.#load());
    const source = (file: ArchiveEntry, lines: string[] = []): SearchSource => ({
      kind: "text",
      name: `${this.#name}:${file.name}`,
      lines,
      ranges: address.selector.ranges,
    });
    const { member } = address;
    if (member) {
      const content = { name: `${this.#name}:${member.name}`, bytes: this.#contentOf(member) };
      return [source(member, await linesOfContent(content, this.#context.session))];
    }
    const files = this.#membersAt(address).filter(({ kind, size }) => kind === "file" && size <= MAX_MEMBER_BYTES);
    if (files.reduce((total, { size }) => total + size, 0) > MAX_ARCHIVE_BYTES) {
      throw new UserError(`${this.#name} unpacks to more than ${formatSize(MAX_ARCHIVE_BYTES)}. Search a part of it.`);
    }
    return files.map((file) => source(file, decodeText(this.#contentOf(file))?.lines));
  }

  async write(content: string): Promise<ToolResult<WriteDetails>> {
    const before = existsSync(this.#path) ? this.#load() : undefined;
    const address = await this.#locate(before ?? Buffer.of());
    const { archive, wanted, member, selector } = address;
    const label = `${this.#name}:${wanted}`;
    if (!wanted || !isEmptySelector(selector)) {
      throw new UserError(`${this.#name} is an archive. Write one whole member, as in ${this.#name}:docs/a.txt.`);
    }
    const obstacle = obstacleTo(address);
    if (obstacle) throw new UserError(`${label} clashes with the member ${obstacle.name}. Choose another name.`);

    const bytes = this.#bytesFor(content, member, label);
    const { session, ...origin } = this.#context;
    const textOf = (stored: Uint8Array): NamedText =>
      innerText(label, { path: this.#path, inner: wanted }, decodeText(stored)?.lines ?? []);
    const [old, fresh] = [member && textOf(this.#contentOf(member)), textOf(bytes)];
    if (old) assertMayOverwrite(old, session.snapshots, fresh.lines);
    const after = explained(label, () => archive.with(wanted, bytes));
    const change = {
      name: this.#name,
      path: realPathOf(this.#path),
      before: before && { bytes: before },
      after: { bytes: after },
    };
    const texts = [{ name: label, before: old?.text ?? "", after: fresh.text }];
    await session.environment.writer.write([change], { ...origin, texts });
    const report = `${member ? "Replaced" : "Added"} ${label} (${formatSize(bytes.length)}).`;
    return textResult(report, { resolvedPath: this.#path, snapshots: [recordShown(fresh, session.snapshots)] });
  }

  #bytesFor(written: string, member: ArchiveEntry | undefined, label: string): Uint8Array {
    const { session } = this.#context;
    const old = decodeText(member ? this.#contentOf(member) : Buffer.of());
    if (!old) throw new UserError(`${label} is binary, and text would destroy it. Use bash to replace it.`);
    const restore = session.environment.secrets.restorerFor({ realPath: session.resolve(label), text: old.text });
    const content = withoutPastedRows(restore(written), old.lines, session);
    return member ? rewriteText(plainView(old, label), content) : Buffer.from(content);
  }

  #load(): Buffer {
    return readWholeFile(this.#path, this.#name, MAX_ARCHIVE_BYTES);
  }

  async #locate(bytes: Buffer): Promise<MemberAddress> {
    const archive = await this.#context.session.archives.get(this.#path, bytes, async () => {
      const value = explained(this.#name, () => openArchive(this.#path, bytes));
      return { value, size: value.size };
    });
    return locateMember(archive, this.#inner, soleMemberOf(this.#path));
  }

  #membersAt({ archive, wanted }: MemberAddress): ArchiveEntry[] {
    const members = archive.members.filter(({ name }) => !wanted || `${name}/`.startsWith(`${wanted}/`));
    if (!wanted || members.length > 0) return members;
    throw new UserError(`${this.#name} has no member ${wanted}. Read ${this.#name} to list its members.`);
  }

  #contentOf({ name, kind, size, content }: ArchiveEntry): Buffer {
    return explained(`${this.#name}:${name}`, () => {
      if (kind === "link") throw new Error("it is a link or a special file, which is never followed");
      if (size > MAX_MEMBER_BYTES) throw new Error(`it unpacks to more than ${formatSize(MAX_MEMBER_BYTES)}`);
      return content();
    });
  }
}

function explained<T>(label: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const cause = error instanceof RangeError ? "it is damaged" : messageOf(error);
    throw new UserError(`Cannot use ${label}: ${cause}. It is unchanged; try unzip, tar or gzip in bash.`);
  }
}
