// What a server asks of the person, which the specification calls elicitation.
import { z } from "zod";
import { clip, oneLine, storableDeep } from "@/lib/platform/text";
import { malformed, parseReply } from "./fault";

const MOST_FIELDS = 30;
const MOST_CHOICES = 200;

const Value = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);
export type Value = z.infer<typeof Value>;

const Field = z.object({
  name: z.string(),
  label: z.string(),
  hint: z.string(),
  type: z.enum(["string", "number", "integer", "boolean", "array"]),
  required: z.boolean(),
  choices: z.array(z.object({ value: z.string(), label: z.string() })).optional(),
  default: Value.optional(),
  format: z.string().optional(),
  /** Of a number, a text's length, or the count of what is chosen. */
  least: z.number().optional(),
  most: z.number().optional(),
});
export type Field = z.infer<typeof Field>;

/** A form, or with `url` a page on which the person does something. */
export const Question = z.object({ message: z.string(), url: z.string().optional(), fields: z.array(Field) });
export type Question = z.infer<typeof Question>;

export const Reply = z.object({
  action: z.enum(["accept", "decline", "cancel"]),
  content: z.record(z.string(), Value).optional(),
});
export type Reply = z.infer<typeof Reply>;

const Text = z.string().max(2_000);
const Titled = z.array(z.object({ const: Text, title: Text.optional() })).max(MOST_CHOICES);
const Choosable = z.object({
  enum: z.array(Text).max(MOST_CHOICES).optional(),
  enumNames: z.array(Text).optional(),
  oneOf: Titled.optional(),
  anyOf: Titled.optional(),
});
const bound = z.number().optional();
const Property = Choosable.extend({
  type: Field.shape.type,
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.union([Text, z.number(), z.boolean(), z.array(Text).max(MOST_CHOICES)]).nullish(),
  format: Text.optional(),
  items: Choosable.optional(),
  ...{ minimum: bound, maximum: bound, minLength: bound, maxLength: bound, minItems: bound, maxItems: bound },
});

const Asked = z.object({
  message: z.string(),
  url: z
    .url({ protocol: /^https?$/ })
    .max(2_000)
    .optional(),
  requestedSchema: z
    .object({
      properties: z.record(z.string().max(200), Property).default({}),
      required: z.array(z.string()).default([]),
    })
    .optional(),
});

const labelOf = (text: string): string => clip(oneLine(text), 80);

function choicesOf({ enum: values, enumNames, oneOf, anyOf }: z.infer<typeof Choosable>): Field["choices"] {
  return (
    (oneOf ?? anyOf)?.map((choice) => ({ value: choice.const, label: labelOf(choice.title ?? choice.const) })) ??
    values?.map((value, index) => ({ value, label: labelOf(enumNames?.[index] ?? value) }))
  );
}

export function questionOf(params: unknown): Question {
  const { message, url, requestedSchema: form } = storableDeep(parseReply(Asked, params));
  const properties = Object.entries(url ? {} : (form?.properties ?? {}));
  if (properties.length > MOST_FIELDS)
    throw malformed(`its question has more than ${MOST_FIELDS} fields`, `它的提问超过了 ${MOST_FIELDS} 项`);
  const fields = properties.map(
    ([name, property]): Field => ({
      name,
      label: labelOf(property.title?.trim() || name),
      hint: clip(oneLine(property.description ?? ""), 200),
      type: property.type,
      required: form?.required.includes(name) ?? false,
      choices: choicesOf(property.items ?? property),
      default: property.default ?? undefined,
      format: property.format,
      least: property.minimum ?? property.minLength ?? property.minItems,
      most: property.maximum ?? property.maxLength ?? property.maxItems,
    }),
  );
  // Parsed, so that a host which only looks like another shows as what it is.
  return { message: clip(message.trim(), 2_000), url: url && new URL(url).href, fields };
}
