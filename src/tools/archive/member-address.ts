// What follows the colon of `a.zip:docs/a.txt:1-5`.

import { UserError } from "../../platform/errors.ts";
import { formatSize } from "../output/truncate.ts";
import { type Selector, splitSelector } from "../targets/selector.ts";
import { type Archive, type ArchiveEntry, memberName } from "./archive.ts";

const MAX_LISTED = 500;
const ESCAPING_NAME = /^\/|^[a-z]:\/|(^|\/)\.\.(\/|$)/i;

export interface MemberAddress {
  archive: Archive;
  /** The name of a member or a folder; "" for the whole archive. */
  wanted: string;
  member: ArchiveEntry | undefined;
  selector: Selector;
}

/** `implied` is the member that is meant when none is named. */
export function locateMember(archive: Archive, inner: string, implied = ""): MemberAddress {
  // The colon is put back, since the selector may be all that there is.
  const nameIn = (address: string): string => memberName(address.slice(1));
  const isMember = (address: string): boolean => archive.members.some(({ name }) => name === nameIn(address));
  const { name: address, selector } = splitSelector(`:${inner}`, isMember);
  const wanted = nameIn(address) || implied;
  if (ESCAPING_NAME.test(wanted)) {
    throw new UserError(`${wanted} leads outside the archive. Name a member without .. or a leading slash.`);
  }
  const member = archive.members.findLast(({ name, kind }) => name === wanted && kind !== "directory");
  return { archive, wanted, selector, member };
}

/** A member that a new file of this name could not be extracted beside, or only through a link. */
export function obstacleTo({ archive, wanted, member }: MemberAddress): ArchiveEntry | undefined {
  if (member) return undefined;
  return archive.members.find(
    ({ name, kind }) => `${name}/`.startsWith(`${wanted}/`) || (kind !== "directory" && wanted.startsWith(`${name}/`)),
  );
}

export function listingOf(members: readonly ArchiveEntry[]): string {
  const rows = members.slice(0, MAX_LISTED).map(({ name, kind, size }) => {
    if (kind === "directory") return `${name}/`;
    return `${name}  ${kind === "link" ? kind : formatSize(size)}`;
  });
  if (members.length > MAX_LISTED) rows.push(`[Showing ${MAX_LISTED} of ${members.length} members. Name a folder.]`);
  return rows.join("\n");
}
