import type * as z from "zod";
import { isMap } from "../paths.js";
import { type Path, type Problem, quote, suggest } from "../problems.js";
import { MISSING } from "./fields.js";

type Issue = z.core.$ZodIssue;

const SHAPES: Record<string, string> = {
  object: "keys and values",
  record: "keys and values",
  array: "a list",
  boolean: "true or false",
  string: "text",
};

/** Our wording for what Zod itself finds. */
function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return MISSING;
  switch (issue.code) {
    case "invalid_type": {
      const keys = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
      const hint = keys.length === 0 ? "" : issue.input === null ? " Write {} for the defaults." : suggest("", keys);
      return `Expected ${SHAPES[issue.expected] ?? issue.expected}, not ${quote(issue.input)}.${hint}`;
    }
    case "too_small":
      return `This list needs ${issue.exact ? "exactly" : "at least"} ${issue.minimum}.`;
    case "too_big":
      return `This list takes ${issue.exact ? "exactly" : "at most"} ${issue.maximum}.`;
    case "invalid_union":
      return typeof issue.discriminator === "string" ? unknownKind(issue, issue.discriminator) : undefined;
    default:
      return undefined;
  }
}

function unknownKind(issue: z.core.$ZodRawIssue, key: string): string {
  const given = isMap(issue.input) ? issue.input[key] : undefined;
  const kinds = [...((issue.inst as z.ZodType)._zod.propValues?.[key] ?? [])].map(String);
  if (given === undefined) return `${MISSING}${suggest("", kinds)}`;
  return `${quote(given)} is not a choice here.${suggest(String(given), kinds)}`;
}

/** Of the forms that a key allows, the one that the user was evidently writing. */
function intendedForm(forms: Issue[][], input: unknown): Issue[] {
  const isWrongShape = (issue: Issue): boolean => {
    if (issue.path.length > 0) return false;
    if (issue.code === "invalid_type" || issue.code === "invalid_value") return true;
    return issue.code === "custom" && /^Expected .* not a (list|map)\.$|^a (list|map) is not/.test(issue.message);
  };
  const fitting = forms.filter((issues) => !issues.some(isWrongShape));
  if (fitting.length === 0) return forms[forms.length - 1];
  if (Array.isArray(input)) return fitting.find((issues) => issues[0].path.length > 0) ?? fitting[0];
  const strays = (issues: Issue[]): number => issues.filter((issue) => issue.code === "unrecognized_keys").length;
  return fitting.toSorted((a, b) => strays(a) - strays(b))[0];
}

function problemsOf(issue: Issue, base: Path): Problem[] {
  const path = [...base, ...(issue.path as Path)];
  if (issue.code === "unrecognized_keys") {
    const lines = issue.message.split("\n");
    return issue.keys.map((key, index) => ({ path: [...path, key], message: lines[index], atKey: true }));
  }
  if (issue.code === "invalid_union" && issue.errors.length > 0) {
    return intendedForm(issue.errors, issue.input).flatMap((inner) => problemsOf(inner, path));
  }
  const key = path.at(-1);
  return [{ path, message: issue.message.replace(MISSING, `The key "${key}" is required.`) }];
}

/** Reads `written` with a part of the schema. Null if it has problems, which are added to `problems`. */
export function read<T>(schema: z.ZodType<T>, written: unknown, at: Path, problems: Problem[]): T | null {
  const result = schema.safeParse(written, { error: wording, reportInput: true });
  if (result.success) return result.data;
  for (const issue of result.error.issues) problems.push(...problemsOf(issue, at));
  return null;
}
