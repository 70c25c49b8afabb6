// Finds the definitions in a syntax tree. The grammars name their nodes much alike, so one set of rules serves them all.

import type { Node } from "web-tree-sitter";
import type { Grammar } from "./grammars.ts";
import { withSyntaxTree } from "./parser.ts";
import { IMPORTS, type Part } from "./part.ts";

const SCRIPT = `function_declaration generator_function_declaration class_declaration method_definition
  arrow_function function_expression generator_function class`;
const TYPED_SCRIPT = `${SCRIPT} function_signature abstract_class_declaration abstract_method_signature
  interface_declaration type_alias_declaration enum_declaration internal_module`;

/** The nodes that are definitions at any depth. */
const NODE_TYPES: Record<Grammar, string> = {
  javascript: SCRIPT,
  typescript: TYPED_SCRIPT,
  tsx: TYPED_SCRIPT,
  python: "function_definition class_definition",
  rust: `function_item function_signature_item struct_item enum_item union_item trait_item impl_item mod_item
    const_item static_item type_item macro_definition`,
  go: "function_declaration method_declaration type_spec type_alias",
  ruby: "method singleton_method class module",
  java: `class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration
    method_declaration constructor_declaration`,
  cpp: `function_definition class_specifier struct_specifier union_specifier enum_specifier namespace_definition
    type_definition preproc_def preproc_function_def`,
  bash: "function_definition",
  css: "rule_set",
};

/** These take their name from what they are assigned or passed to. */
const ANONYMOUS = /^(arrow_function|function_expression|generator_function|class)$/;
const BINDING =
  /^(variable_declarator|(variable_)?assignment(_expression)?|pair|(public_)?field_definition|(const|var)_spec)$/;
/** What stands around a definition without being more than it, such as `export const`. */
const WRAPPER =
  /^(export_statement|(lexical|variable|const|var|template)_declaration|expression_statement|decorated_definition)$/;
const IMPORT = /^(import_\w+|future_import_statement|use_declaration|preproc_include)$/;
const REQUIRE = /^(?:(?:const|let|var)\s[^=]+=\s*)?require(?:_relative)?[ (]/;
const PRELUDE = /comment|^(decorator|attribute_item)$/;

export async function definitionsOf(grammar: Grammar, lines: readonly string[]): Promise<Part[]> {
  const parts = await withSyntaxTree(grammar, lines, (root) => [
    ...root.descendantsOfType(NODE_TYPES[grammar].split(/\s+/)).flatMap((node) => definitionAt(node) ?? []),
    ...topLevelParts(root),
  ]);
  // `const f = () => {}` is found both as a function and as a variable.
  const distinct = new Map(parts?.map((part) => [`${part.line} ${part.name}`, part]));
  return [...distinct.values()].sort((a, b) => a.line - b.line || b.range[1] - a.range[1]);
}

function definitionAt(node: Node): Part | undefined {
  // Without a body, `struct point` only mentions a type.
  if (!node.isNamed || (node.type.endsWith("_specifier") && !node.childForFieldName("body"))) return undefined;
  const { parent } = node;
  if (!parent || !ANONYMOUS.test(node.type)) return partOf(node, nameOf(node));
  if (BINDING.test(parent.type)) return partOf(parent, nameOf(parent));
  // A test, a route or a listener: `test("its name", () => {})`.
  const title = parent.type === "arguments" ? parent.firstNamedChild : undefined;
  if (title?.type.endsWith("string") && parent.parent) return partOf(parent.parent, title);
  return partOf(node, node.childForFieldName("name"));
}

/** Variables and constants, and each run of imports as one part. */
function topLevelParts(root: Node): Part[] {
  const parts: Part[] = [];
  for (const statement of root.namedChildren) {
    if (IMPORT.test(statement.type) || REQUIRE.test(statement.text)) {
      const [line, last] = [statement.startPosition.row + 1, lastLineOf(statement)];
      const previous = parts.at(-1);
      if (previous?.name === IMPORTS && line - previous.range[1] <= 3) previous.range[1] = last;
      else parts.push({ name: IMPORTS, line, range: [line, last] });
    } else {
      parts.push(...bindingsIn(statement).flatMap((binding) => partOf(binding, nameOf(binding)) ?? []));
    }
  }
  return parts;
}

function bindingsIn(node: Node): Node[] {
  if (BINDING.test(node.type)) return [node];
  return WRAPPER.test(node.type) || node.type === "var_spec_list" ? node.namedChildren.flatMap(bindingsIn) : [];
}

function nameOf(node: Node): Node | null {
  if (node.type === "rule_set") return node.firstNamedChild;
  const declarator = node.childForFieldName("declarator");
  if (declarator) return nameOf(declarator) ?? declarator;
  const fields = node.type === "impl_item" ? ["type"] : ["name", "left", "key", "property"];
  const name = fields.map((field) => node.childForFieldName(field)).find(Boolean) ?? null;
  return node.type === "qualified_identifier" ? node : name;
}

function partOf(node: Node, name: Node | null): Part | undefined {
  if (!name) return undefined;
  let whole = node;
  while (whole.parent && WRAPPER.test(whole.parent.type) && bindingsIn(whole.parent).length <= 1) whole = whole.parent;
  const receiver = node.childForFieldName("receiver")?.descendantsOfType("type_identifier")[0];
  const text = name.text.replace(/^["'`]|["'`]$|(?<=\w)<.*>$/gs, "").replace(/\s+/g, " ");
  return {
    name: receiver ? `${receiver.text}.${text}` : text,
    line: name.startPosition.row + 1,
    range: [firstLineOf(whole), lastLineOf(whole)],
  };
}

/** Takes in the comments and attributes that stand directly above a node, on lines of their own. */
function firstLineOf(node: Node): number {
  let first = node.startPosition.row + 1;
  for (let above = node.previousNamedSibling; above && PRELUDE.test(above.type); above = above.previousNamedSibling) {
    const isTrailing = above.previousSibling && lastLineOf(above.previousSibling) > above.startPosition.row;
    if (isTrailing || lastLineOf(above) < first - 1) break;
    first = above.startPosition.row + 1;
  }
  return first;
}

function lastLineOf({ endPosition: { row, column } }: Node): number {
  return column === 0 ? row : row + 1;
}
