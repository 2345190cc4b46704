import { distance } from "fastest-levenshtein";
import { isMap, valueAt } from "../../../sim/scenario/paths.js";
import type { Path } from "../../../sim/scenario/problems.js";
import type { Position } from "../../source.js";
import { type Leaf, noted, timeText } from "../draft.js";
import { type Log, TEMPLATE } from "../log.js";
import type { YamlDocument } from "../yaml.js";

const QUANTITY = /^\+?(\d+\.?\d*|\.\d+)(?:([eE][-+]?\d+)|([KMGTPE]i)|([numkMGTPE]))?$/;
const DECIMAL_PREFIXES = "num kMGTPE";

/** One place in a manifest, which may be empty. A value of the wrong kind is logged, and then reads as absent. */
export class Field {
  readonly value: unknown;

  constructor(
    private readonly document: YamlDocument,
    private readonly path: Path,
    readonly log: Log,
  ) {
    this.value = valueAt(document.value, path) ?? undefined;
  }

  get at(): Position {
    return this.document.positionOf(this.path);
  }

  get isSet(): boolean {
    return this.value !== undefined;
  }

  /** By a dotted path. */
  get(dotted: string): Field {
    return dotted.split(".").reduce<Field>((field, key) => field.child(key), this);
  }

  /** By a key that may itself hold dots. */
  child(key: string): Field {
    if (this.isSet && !isMap(this.value)) this.wrong("a map");
    else if (key.length > 5 && !Object.hasOwn(this.value ?? {}, key)) this.checkSpelling(key);
    return new Field(this.document, [...this.path, key], this.log);
  }

  /** A misspelt key would otherwise become a default that nobody chose. */
  private checkSpelling(key: string): void {
    const isNear = (other: string): boolean => distance(other.slice(0, 80).toLowerCase(), key.toLowerCase()) <= 1;
    const slip = this.keys().find(isNear);
    if (slip !== undefined)
      this.log.error(this.document.positionOf([...this.path, slip]), `Unknown key. Did you mean \`${key}\`?`);
  }

  keys(): string[] {
    return isMap(this.value) ? Object.keys(this.value) : [];
  }

  items(): Field[] {
    if (!Array.isArray(this.value)) return (this.isSet && this.wrong("a list")) || [];
    return this.value.map((_, index) => new Field(this.document, [...this.path, index], this.log));
  }

  text(): string | undefined {
    if (!this.isSet) return undefined;
    return typeof this.value === "object" ? this.wrong("a single value") : String(this.value).trim();
  }

  private matching(pattern: RegExp, wanted: string): RegExpExecArray | undefined {
    const text = this.text();
    return text === undefined ? undefined : (text.length < 40 && pattern.exec(text)) || this.wrong(wanted);
  }

  whole(): number | undefined {
    const match = this.matching(/^\d+$/, "a whole number");
    return match && Number(match[0]);
  }

  /** In cores or bytes. */
  quantity(): number | undefined {
    const match = this.matching(QUANTITY, "a quantity such as 500m, 2 or 512Mi");
    if (!match) return undefined;
    const [, digits, exponent, binary, decimal = " "] = match;
    if (binary) return Number(digits) * 1024 ** ("KMGTPE".indexOf(binary[0]) + 1);
    return Number(digits + (exponent ?? `e${3 * DECIMAL_PREFIXES.indexOf(decimal) - 9}`));
  }

  countOrShare(): number | string | undefined {
    const match = this.matching(/^\d+(%?)$/, "a whole number or a percentage");
    return match && (match[1] ? match[0] : Number(match[0]));
  }

  choice(...words: string[]): string | undefined {
    return this.matching(new RegExp(`^(?:${words.join("|")})$`, "i"), `one of ${words.join(", ")}`)?.[0].toLowerCase();
  }

  /** `value` with this field's place, unless there is none. */
  noting(value: unknown, remark?: string): Leaf | undefined {
    return value === undefined ? undefined : noted(value, this.at, remark);
  }

  seconds(): Leaf | undefined {
    const seconds = this.whole();
    return this.noting(seconds === undefined ? undefined : timeText(seconds * 1000));
  }

  leaveOut(message: string): void {
    if (this.isSet) this.log.leaveOut(this.at, message);
  }

  wrong(wanted: string): undefined {
    const isTemplate = typeof this.value === "string" && /\$[{(A-Z]|\{\{/.test(this.value);
    const name = this.path.findLast((key) => typeof key === "string") ?? "document";
    return this.log.error(this.at, isTemplate ? `${TEMPLATE}.` : `\`${name}\` must be ${wanted}.`);
  }
}
