import { posix } from "node:path";
import { attribute, childNamed, childrenOf, type XmlNode } from "../xml.ts";
import { partAt, type ZipPackage } from "../zip-package.ts";

const SHEET_DATA = /<\/?(?:\w+:)?sheetData\s*>/;

/** One XML file of an Office package, with its links to the others. */
export class Part {
  readonly root: XmlNode;
  private readonly sheetData: string;
  private readonly relations: Map<string | undefined, XmlNode["attributes"]>;

  constructor(
    private readonly zip: ZipPackage,
    private readonly name: string,
  ) {
    const list = posix.join(posix.dirname(name), "_rels", `${posix.basename(name)}.rels`);
    const relations = zip.has(list) ? childrenOf(zip.xml(list)) : [];
    const [head, rows = "", tail] = name.includes("worksheets/") ? zip.bytes(name).toString().split(SHEET_DATA) : [];
    this.root = rows ? Bun.XML.parse(`${head}${tail}`, { compact: false }) : zip.xml(name);
    this.sheetData = rows;
    this.relations = new Map(relations.map(({ attributes }) => [attributes.Id, attributes]));
  }

  /** A worksheet's rows, parsed one at a time, since a tree of them all takes a kilobyte for each cell. */
  *rows(): Generator<XmlNode> {
    yield* childrenOf(childNamed(this.root, "sheetData"));
    for (const [row] of this.sheetData.matchAll(/[\s\S]*?(?:<\/(?:\w+:)?row>|$)/g)) {
      yield* childrenOf(Bun.XML.parse(`<rows>${row}</rows>`, { compact: false }));
    }
  }

  /** The address that an element such as `<hyperlink r:id="rId1"/>` points to. */
  targetOf(node: XmlNode | undefined, key = "id"): string | undefined {
    return this.relations.get(node?.attributes[`r:${key}`] ?? attribute(node, key))?.Target;
  }

  follow(node: XmlNode, key?: string): Part | undefined {
    return this.open(this.targetOf(node, key));
  }

  related(type: string): Part[] {
    return [...this.relations.values()]
      .filter(({ Type }) => Type?.endsWith(`/${type}`))
      .flatMap(({ Target }) => this.open(Target) ?? []);
  }

  private open(target: string | undefined): Part | undefined {
    return target ? new Part(this.zip, partAt(this.name, target)) : undefined;
  }
}
