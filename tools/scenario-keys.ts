import { group } from "d3-array";
import { stringify } from "yaml";
import { jsonSchema } from "../sim/scenario/schema/walk.js";
import { anchorOf, code, markdownTable } from "./markdown.js";

/** The part of JSON Schema that ours uses. */
interface Node {
  $ref?: string;
  title?: string;
  description?: string;
  default?: unknown;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  items?: Node;
  properties?: Record<string, Node>;
  additionalProperties?: Node | boolean;
  required?: string[];
  allOf?: Node[];
  anyOf?: Node[];
  oneOf?: Node[];
  definitions?: Record<string, Node>;
}

const TYPE_WORDS: Record<string, string> = { boolean: "true or false", string: "text", object: "map" };

function headingOf(path: string): string {
  if (path.endsWith("[]")) return `Each of ${code(path.slice(0, -2))}`;
  return path ? code(path) : "Top level";
}

/** A section for each map of keys. One that several keys share is written once, under the first. */
class Reference {
  private readonly sections = new Map<string, { path: string; text: string }>();

  constructor(private readonly root: Node) {}

  text(): string {
    this.linkTo(this.root, "");
    return [...this.sections.values()].map(({ path, text }) => `## ${headingOf(path)}\n\n${text}`).join("\n\n");
  }

  private linkTo(node: Node, path: string): string {
    const identity = JSON.stringify(node.properties ?? node.oneOf);
    let section = this.sections.get(identity);
    if (!section) {
      section = { path, text: "" };
      this.sections.set(identity, section);
      section.text = node.oneOf ? this.kindsOf(node.oneOf, path) : this.keysOf(node, path);
    }
    return `[keys](${anchorOf(headingOf(section.path))})`;
  }

  private keysOf(node: Node, path: string): string {
    const rows = Object.keys(node.properties ?? {}).map((key) => this.rowOf(node, key, path));
    return markdownTable(["Key", "Value", "Default", "Meaning"], rows);
  }

  private rowOf({ properties = {}, required = [] }: Node, key: string, path: string): string[] {
    const node = properties[key];
    const written = node.default === undefined ? "" : stringify(node.default, { collectionStyle: "flow" }).trim();
    const fallback = required.includes(key) ? "required" : ["", "{}", "[]"].includes(written) ? "" : code(written);
    return [code(key), this.formsOf(node, path ? `${path}.${key}` : key).join(", "), fallback, node.description ?? ""];
  }

  /** Events and breakers: the first key says which kind it is, and the kind decides the rest. */
  private kindsOf(kinds: Node[], path: string): string {
    const [tag] = Object.keys(kinds[0].properties ?? {});
    const nameOf = (kind: Node): string => code(kind.properties?.[tag].const);
    const uses = kinds.flatMap((kind) =>
      Object.keys(kind.properties ?? {})
        .slice(1)
        .map((key) => ({ kind, row: this.rowOf(kind, key, path) })),
    );
    const rows = [...group(uses, ({ row }) => row.join()).values()].map((same) => {
      const [having, lacking] = [true, false].map((has) =>
        kinds.filter((kind) => same.some((use) => use.kind === kind) === has).map(nameOf),
      );
      const scope =
        lacking.length === 0
          ? "all"
          : lacking.length < 3 && having.length > 3
            ? `all but ${lacking.join(", ")}`
            : having.join(", ");
      return [...same[0].row, scope];
    });
    const meanings = kinds.some(({ description }) => description)
      ? markdownTable(
          [code(tag), "Meaning"],
          kinds.map((kind) => [nameOf(kind), kind.description ?? ""]),
        )
      : `${code(tag)} is one of ${kinds.map(nameOf).join(", ")}.`;
    return `${meanings}\n\n${markdownTable(["Key", "Value", "Default", "Meaning", `For ${code(tag)}`], rows)}`;
  }

  private formsOf(node: Node, path: string): string[] {
    if (node.$ref) return this.formsOf(this.root.definitions?.[node.$ref.split("/").at(-1) ?? ""] ?? {}, path);
    if (node.properties || node.oneOf) return [this.linkTo(node, path)];
    if (node.title) return [node.title];
    if (node.enum || node.const !== undefined) return (node.enum ?? [node.const]).map(code);
    if (node.items) return [`list of ${this.formsOf(node.items, `${path}[]`).join(", ")}`];
    const parts = (node.anyOf ?? node.allOf)?.map((part) => this.formsOf(part, path).join(", "));
    if (parts)
      return parts.length === 2 && parts[0] === `list of ${parts[1]}` ? [`one or a ${parts[0]}`] : [...new Set(parts)];
    const entry = node.additionalProperties;
    if (typeof entry === "object" && Object.keys(entry).length > 0)
      return [`names, each with ${this.formsOf(entry, `${path}.NAME`).join(", ")}`];
    return [node.type ?? []].flat().map((type) => TYPE_WORDS[type] ?? type);
  }
}

export function scenarioKeys(): string {
  return new Reference(jsonSchema()).text();
}
