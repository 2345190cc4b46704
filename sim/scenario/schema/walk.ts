import * as z from "zod";
import { isMap } from "../paths.js";
import { type Path, suggest } from "../problems.js";
import { ValueError } from "../units.js";
import { document } from "./document.js";
import { NGINX_PRESET } from "./proxy.js";

/** The plain forms that a part of the schema allows, with wrappers and unions opened. */
function formsOf(schema: z.core.$ZodType): z.core.$ZodType[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodPrefault || schema instanceof z.ZodLazy)
    return formsOf(schema.unwrap());
  if (schema instanceof z.ZodPipe) return formsOf(schema.in);
  return schema instanceof z.ZodUnion ? schema.options.flatMap(formsOf) : [schema];
}

/** Throws if no scenario could have `path`. Removing what is absent leaves nothing for the schema to refuse. */
export function checkKeysOn(path: Path, dotted: string): void {
  let forms = formsOf(document);
  for (const key of path) {
    if (forms.every((form) => form instanceof z.ZodUnknown)) return;
    const inner = forms.flatMap((form) => {
      if (form instanceof z.ZodObject) return Object.hasOwn(form.shape, key) ? [form.shape[key]] : [];
      if (form instanceof z.ZodArray) return [form.element];
      return form instanceof z.ZodRecord ? [form.valueType] : [];
    });
    if (inner.length === 0) {
      const keys = forms.flatMap((form) => (form instanceof z.ZodObject ? Object.keys(form.shape) : []));
      throw new ValueError(`Unknown path "${dotted}": there is no key "${key}".${suggest(String(key), keys)}`);
    }
    forms = inner.flatMap(formsOf);
  }
}

/** A valid document with every default written out, in units, so that it still reads as a scenario. */
export function withDefaults(written: unknown, schema: z.core.$ZodType = document): unknown {
  const forms = formsOf(schema);
  if (Array.isArray(written)) {
    const list = forms.find((form) => form instanceof z.ZodArray);
    return list ? written.map((entry) => withDefaults(entry, list.element)) : written;
  }
  if (!isMap(written)) return written;
  const record = forms.find((form) => form instanceof z.ZodRecord);
  if (record)
    return Object.fromEntries(
      Object.entries(written).map(([key, entry]) => [key, withDefaults(entry, record.valueType)]),
    );
  const fits = (shape: z.ZodRawShape): boolean =>
    Object.entries(written).every(
      ([key, value]) =>
        Object.hasOwn(shape, key) && (!(shape[key] instanceof z.ZodLiteral) || shape[key].value === value),
    );
  const shape: z.ZodRawShape | undefined = forms
    .filter((form) => form instanceof z.ZodObject)
    .find((form) => fits(form.shape))?.shape;
  if (!shape) return written;
  const given = written.preset === undefined ? written : { ...NGINX_PRESET, ...written };
  const entries = Object.entries(shape).map(([key, part]) => {
    const value = given[key] ?? (part instanceof z.ZodPrefault ? part.def.defaultValue : undefined);
    return [key, withDefaults(value, part)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The JSON Schema that editors use to complete and check a scenario file. */
export function jsonSchema(): Record<string, unknown> {
  return { ...z.toJSONSchema(document, { io: "input", target: "draft-7" }), title: "Brownout scenario" };
}
