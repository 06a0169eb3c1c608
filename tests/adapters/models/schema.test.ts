import { expect, test } from "vitest";
import { z } from "zod";
import { portableSchema } from "@/lib/adapters/models/schema";

const text = { type: "string" };
const Tree = z.object({
  get children() {
    return z.array(Tree);
  },
});

test.each([
  ["an integer", z.int().positive(), { type: "integer", minimum: 1 }],
  ["a literal", z.literal("a"), { type: "string", enum: ["a"] }],
  ["a nullable", z.string().nullable().describe("Why"), { description: "Why", anyOf: [text, { type: "null" }] }],
  ["a format", z.email(), { type: "string", description: "Format: email" }],
  ["a tuple", z.tuple([z.string(), z.boolean()]), { type: "array", items: { anyOf: [text, { type: "boolean" }] } }],
  ["a record", z.record(z.string(), z.string()), { type: "object", additionalProperties: text }],
  ["a named schema", z.string().meta({ id: "Name" }), text],
  ["a cycle", Tree, { type: "object", properties: { children: { type: "array", items: {} } } }],
])("%s becomes portable", (_, field, expected) => {
  const schema = portableSchema(z.toJSONSchema(z.object({ $ref: field })));
  expect(schema).toMatchObject({ type: "object", properties: { $ref: expected }, required: ["$ref"] });
  expect(JSON.stringify(schema)).not.toMatch(/\$schema|\$defs|#|prefixItems|propertyNames|const|pattern|9007/);
});

test("a union at the root becomes one object", () => {
  const union = z.discriminatedUnion("do", [
    z.object({ do: z.literal("a"), x: z.string() }),
    z.object({ do: z.literal("b") }),
  ]);
  const kinds = ["a", "b"].map((kind) => ({ ...text, enum: [kind] }));
  expect(portableSchema(z.toJSONSchema(union))).toEqual({
    type: "object",
    properties: { do: { anyOf: kinds }, x: text },
    required: ["do"],
  });
});

test("a type moves from beside a union into it, and arrays get items", () => {
  const { properties } = portableSchema({ properties: { a: { type: "array", anyOf: [{ minItems: 1 }] } } });
  expect(properties).toEqual({ a: { anyOf: [{ type: "array", minItems: 1, items: {} }] } });
});

test("references that double at each level are cut short", () => {
  const level = (n: number) => ({ properties: { a: { $ref: `#/$defs/${n + 1}` }, b: { $ref: `#/$defs/${n + 1}` } } });
  const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [n, level(n)]));
  expect(JSON.stringify(portableSchema({ $defs, ...level(0) })).length).toBeLessThan(200_000);
});
