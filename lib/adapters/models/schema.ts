type Schema = Record<string, unknown>;

const KEPT = ["type", "description", "enum", "default", "minLength", "maxLength", "minItems", "maxItems"];
/** Past these a part of a schema takes any value. The tool still checks its own input. */
const MAX_DEPTH = 32;
const MAX_NODES = 5_000;

export const isRecord = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const recordOf = (value: unknown): Schema => (isRecord(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function merge(a: Schema, b: Schema): Schema {
  const merged = { ...a, ...b };
  if (a.properties && b.properties) merged.properties = { ...recordOf(a.properties), ...recordOf(b.properties) };
  if (a.required && b.required) merged.required = [...new Set([...listOf(a.required), ...listOf(b.required)])];
  return merged;
}

function bound(node: Schema, inclusive: unknown, exclusive: unknown, step: number): number | undefined {
  const value = typeof exclusive === "number" ? exclusive + (node.type === "integer" ? step : 0) : inclusive;
  // zod gives every integer the bounds of a safe one, which only cost tokens.
  return typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined;
}

function plainKeywords(node: Schema): Schema {
  const out: Schema = {};
  for (const key of KEPT) if (node[key] !== undefined) out[key] = node[key];
  if (node.const !== undefined) out.enum = [node.const];
  if (!out.type && listOf(out.enum).length > 0 && listOf(out.enum).every((item) => typeof item === "string")) {
    out.type = "string";
  }
  const minimum = bound(node, node.minimum, node.exclusiveMinimum, 1);
  const maximum = bound(node, node.maximum, node.exclusiveMaximum, -1);
  if (minimum !== undefined) out.minimum = minimum;
  if (maximum !== undefined) out.maximum = maximum;
  // Providers know different formats and regular expressions, and refuse the rest. Words work everywhere.
  const hint = node.format ? `Format: ${node.format}` : node.pattern ? `Pattern: ${node.pattern}` : "";
  if (hint) out.description = out.description ? `${out.description} (${hint})` : hint;
  return out;
}

/** An object that takes any branch of a union, since a tool's root cannot be one. */
function flatten(branches: Schema[]): Schema {
  const choices = new Map<string, Map<string, unknown>>();
  for (const [name, value] of branches.flatMap((branch) => Object.entries(recordOf(branch.properties)))) {
    choices.set(name, (choices.get(name) ?? new Map()).set(JSON.stringify(value), value));
  }
  const properties = [...choices].map(([name, kinds]) => {
    const anyOf = [...kinds.values()];
    return [name, anyOf.length > 1 ? { anyOf } : anyOf[0]];
  });
  const required = [...choices.keys()].filter((name) => branches.every((one) => listOf(one.required).includes(name)));
  return { properties: Object.fromEntries(properties), required };
}

/** The part of JSON Schema that every provider takes. It allows whatever the original allows. */
export function portableSchema(root: Schema): Schema {
  let nodes = 0;

  function convert(value: unknown, path: string[]): Schema {
    if (!isRecord(value) || path.length > MAX_DEPTH || ++nodes > MAX_NODES) return {};
    const inner = (item: unknown): Schema => convert(item, [...path, ""]);
    if (typeof value.$ref === "string") {
      const { $ref, ...beside } = value;
      const keys = $ref.split("/").slice(1);
      const target = keys.reduce<unknown>((at, key) => recordOf(at)[key.replace(/~1/g, "/").replace(/~0/g, "~")], root);
      const followed = $ref.startsWith("#") && !path.includes($ref);
      return convert({ ...(followed ? recordOf(target) : {}), ...beside }, [...path, $ref]);
    }
    if (value.allOf) return [{ ...value, allOf: undefined }, ...listOf(value.allOf)].map(inner).reduce(merge);

    const types = Array.isArray(value.type) ? value.type.map((type) => ({ type })) : undefined;
    const union = value.anyOf ?? value.oneOf ?? types;
    if (union) {
      const { anyOf: _any, oneOf: _one, description, default: preset, ...shared } = value;
      const anyOf = listOf(union).map((branch) => inner(merge(shared, recordOf(branch))));
      return { ...plainKeywords({ description, default: preset }), anyOf };
    }

    const out = plainKeywords(value);
    if (out.type === "array") {
      const items = [value.prefixItems, value.items].flat().filter(isRecord).map(inner);
      out.items = items.length > 1 ? { anyOf: items } : (items[0] ?? {});
    }
    if (isRecord(value.properties) && (out.type ?? "object") === "object") {
      const properties = value.properties;
      const required = listOf(value.required).filter((name) => Object.hasOwn(properties, String(name)));
      out.type = "object";
      out.properties = Object.fromEntries(Object.entries(properties).map(([name, item]) => [name, inner(item)]));
      if (required.length > 0) out.required = required;
    }
    if (isRecord(value.additionalProperties)) out.additionalProperties = inner(value.additionalProperties);
    return out;
  }

  const { anyOf, ...schema } = convert(root, ["#"]);
  return { properties: {}, ...schema, ...(anyOf ? flatten(listOf(anyOf).map(recordOf)) : {}), type: "object" };
}
