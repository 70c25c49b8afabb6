// Read with Bun's XML parser: pptxtojson orders slides by their parts' names, and officeparser brings an OCR engine.

import { comment } from "../markdown.ts";
import { attribute, childrenOf, elementsNamed, isTrue } from "../xml.ts";
import { ZipPackage } from "../zip-package.ts";
import { Part } from "./part.ts";
import { textOf } from "./text.ts";

export function toMarkdown(bytes: Uint8Array): string {
  const deck = new Part(new ZipPackage(bytes), "ppt/presentation.xml");
  const people = [...deck.related("commentAuthors"), ...deck.related("authors")].flatMap(({ root }) =>
    childrenOf(root),
  );
  const authors = new Map(people.map(({ attributes }) => [attributes.id, attributes.name]));
  // The parts' names keep the order in which slides were made; this list has the order in which they are shown.
  return elementsNamed(deck.root, "sldId")
    .flatMap((entry) => deck.follow(entry) ?? [])
    .flatMap((slide, index) => [
      `## Slide ${index + 1}${isTrue(slide.root.attributes.show ?? "1") ? "" : " (hidden)"}`,
      textOf(slide.root, slide).trim(),
      ...slide.related("notesSlide").flatMap(notesOf),
      ...slide
        .related("comments")
        .flatMap(({ root }) => childrenOf(root))
        .map((entry) => comment(authors.get(entry.attributes.authorId), textOf(entry, slide))),
    ])
    .filter(Boolean)
    .join("\n\n")
    .replace(/\n{3,}/g, "\n\n");
}

function notesOf(notes: Part): string[] {
  return elementsNamed(notes.root, "sp")
    .filter((shape) => attribute(elementsNamed(shape, "ph")[0], "type") === "body")
    .flatMap((shape) => textOf(shape, notes).trim() || [])
    .map((text) => `Notes: ${text}`);
}
