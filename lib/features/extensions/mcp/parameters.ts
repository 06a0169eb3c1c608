// A server's schema may be anything, and one that a provider refuses would fail every request of its thread.
import { isRecord, portableSchema } from "@/lib/adapters/models/schema";
import { inert } from "@/lib/core/runs/markup";
import { Refusal } from "@/lib/platform/errors";
import { clip } from "@/lib/platform/text";

type Schema = Record<string, unknown>;
type Room = { depth: number; words: number; values: number; properties: number };

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems"];
/** The narrowest among the providers. */
const PROPERTY = /^[\w.-]{1,64}$/;
const LONGEST = 12_000;
/** Tried in turn, until the schema fits. */
const ROOMS: Room[] = [
  { depth: 8, words: 1_000, values: 200, properties: 100 },
  { depth: 4, words: 200, values: 50, properties: 100 },
  { depth: 2, words: 80, values: 20, properties: 60 },
  { depth: 1, words: 0, values: 0, properties: 100 },
];

const typeOf = (value: unknown): string => (Number.isInteger(value) ? "integer" : typeof value);
const fits = (value: unknown, type: unknown): boolean =>
  (typeOf(value) === type || (typeof value === "number" && type === "number")) &&
  typeof value !== "object" &&
  String(value).length <= 200 &&
  inert(String(value)) === String(value);

function withProperties(node: Schema, room: Room, depth: number): Schema & { description?: string } {
  const all = Object.entries(isRecord(node.properties) ? node.properties : {}).slice(0, room.properties);
  const kept = all.filter(([name]) => PROPERTY.test(name));
  const odd = all.flatMap(([name]) => (PROPERTY.test(name) ? [] : JSON.stringify(clip(name, 64))));
  const required = [...new Set([node.required].flat())].filter((name) => kept.some(([each]) => each === name));
  return {
    properties: Object.fromEntries(kept.map(([name, item]) => [name, tidy(item, room, depth + 1)])),
    ...(required.length > 0 && { required }),
    ...(odd.length > 0 && { description: `Also takes ${odd.join(", ")}.` }),
  };
}

function tidy(node: unknown, room: Room, depth: number): Schema {
  if (!isRecord(node)) return {};
  const out: Schema = {};
  const { type, anyOf, enum: values } = node;
  const deeper = depth < room.depth;
  if (TYPES.includes(type as string)) out.type = type;
  if (Array.isArray(anyOf) && anyOf.length > 0 && anyOf.length <= room.values)
    out.anyOf = anyOf.map((branch) => tidy(branch, room, depth));
  if (
    Array.isArray(values) &&
    values.length > 0 &&
    values.length <= room.values &&
    values.every((value) => fits(value, type))
  )
    out.enum = [...new Set(values)];
  if (fits(node.default, type) && room.words > 0) out.default = node.default;
  for (const key of ["minimum", "maximum"]) if (Number.isFinite(node[key])) out[key] = node[key];
  for (const key of COUNTS) if (Number.isSafeInteger(node[key]) && Number(node[key]) >= 0) out[key] = node[key];
  if (type === "array") out.items = deeper ? tidy(node.items, room, depth + 1) : {};
  if (type === "object" && deeper && isRecord(node.additionalProperties))
    out.additionalProperties = tidy(node.additionalProperties, room, depth + 1);
  const { description: also, ...members } =
    type === "object" && deeper && node.properties ? withProperties(node, room, depth) : { description: "" };
  const said = typeof node.description === "string" && room.words > 0 && clip(node.description, room.words);
  const description = inert([said, also].filter(Boolean).join(" "));
  return { ...out, ...members, ...(description && { description }) };
}

/** A reference is written out wherever it is used, so no one part may be large. */
function trimmed(key: string, value: unknown): unknown {
  if (typeof value === "string") return clip(value, 1_000);
  const literal = key === "default" || key === "const" || (key === "enum" && Array.isArray(value));
  if (literal && JSON.stringify(value).length > LONGEST / 3) return undefined;
  return Array.isArray(value) && key !== "enum" ? value.slice(0, 200) : value;
}

/** Small, and well formed for every provider. It may allow more than the server does, which checks the call itself. */
export function parametersOf(schema: Schema): Schema {
  const portable = portableSchema(JSON.parse(JSON.stringify(schema, trimmed)));
  for (const room of ROOMS) {
    const tidied = tidy(portable, room, 0);
    if (JSON.stringify(tidied).length <= LONGEST) return { properties: {}, ...tidied, enum: undefined };
  }
  return { type: "object", properties: {} };
}

const takesNull = (node: unknown): boolean =>
  isRecord(node) && (node.type === "null" || (Array.isArray(node.anyOf) && node.anyOf.some(takesNull)));

/** The arguments to send. Models often give null for what they mean to leave out. */
export function argumentsFor(parameters: Schema, input: Schema): Schema {
  const properties = Object(parameters.properties);
  const given = Object.entries(input).filter(([name, value]) => value !== null || takesNull(properties[name]));
  const missing = [parameters.required ?? []].flat().filter((name) => !given.some(([each]) => each === name));
  if (missing.length > 0)
    throw new Refusal(
      "invalid_input",
      `These arguments are required: ${missing.join(", ")}.`,
      `缺少必填参数：${missing.join("、")}。`,
    );
  return Object.fromEntries(given);
}
