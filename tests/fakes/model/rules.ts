import type { ModelTurn } from "./turn";

const NAME = /^[A-Za-z][\w-]{0,63}$/;

function isObjectText(text: string): boolean {
  try {
    return JSON.parse(text)?.constructor === Object;
  } catch {
    return false;
  }
}

function schemaFault(schema: unknown): string | undefined {
  if (typeof schema !== "object" || schema === null) return undefined;
  const node = schema as Record<string, unknown>;
  const banned = ["$ref", "$schema", "$defs"].find((key) => key in node);
  if (banned) return `${banned} is not supported`;
  if (node.anyOf && node.type) return "type must be defined in anyOf items, not beside it";
  if (node.type === "array" && !node.items) return "array schema missing items";
  const inner = [Object.values(node.properties ?? {}), node.items, node.anyOf, node.oneOf, node.additionalProperties];
  return inner.flat().map(schemaFault).find(Boolean);
}

function pairingFault({ messages }: ModelTurn): string | undefined {
  const seen = new Set<string>();
  const open = new Set<string>();
  const unanswered = () => `Tool calls must be followed by tool messages. No response for: ${[...open].join(", ")}`;
  for (const { role, calls, callId = "" } of messages) {
    if (role === "tool" && !open.delete(callId)) return `A tool message must answer a preceding tool call: ${callId}`;
    if (role !== "tool" && open.size > 0) return unanswered();
    for (const { id } of calls) {
      if (!id || seen.has(id)) return `Tool call ids must be present and unique: "${id}"`;
      seen.add(id);
      open.add(id);
    }
  }
  return open.size > 0 ? unanswered() : undefined;
}

/** With nothing stored, an item that has an id is only known together with the reasoning that came before it. */
function reasoningFault({ body }: ModelTurn): string | undefined {
  const items = body.input as Record<string, unknown>[];
  for (const [at, item] of items.entries()) {
    const made = (other?: Record<string, unknown>) => other?.id !== undefined;
    if (item.type !== "reasoning") {
      if (made(item) && !made(items[at - 1])) return `Item '${item.id}' was provided without its 'reasoning' item.`;
    } else if (item.encrypted_content !== `sealed:${item.id}`) {
      return `Item with id '${item.id}' not found. Items are not persisted when store is set to false.`;
    } else if (!made(items[at + 1])) {
      return `Item '${item.id}' of type 'reasoning' was provided without its required following item.`;
    }
  }
  return undefined;
}

/** What at least one real provider refuses, and no request needs. */
export function commonFault(turn: ModelTurn): string | undefined {
  const calls = turn.messages.flatMap((message) => message.calls);
  const badName = [...turn.tools, ...calls.map(({ name }) => name)].find((name) => !NAME.test(name));
  if (badName !== undefined) return `Invalid function name "${badName}": it must match ${NAME.source}`;
  if (new Set(turn.tools).size < turn.tools.length) return "Tool names must be unique.";
  if (turn.tools.length > 128) return "Invalid 'tools': array too long. The maximum length is 128.";
  for (const [at, schema] of turn.schemas.entries()) {
    const fault = (schema as { type?: string })?.type === "object" ? schemaFault(schema) : "the root must be an object";
    if (fault) return `Invalid schema for function '${turn.tools[at]}': ${fault}`;
  }
  const broken = calls.find((call) => !isObjectText(call.arguments));
  if (broken) return `Failed to parse tool call arguments as JSON: ${broken.id}`;
  const empty = turn.messages.find((item) => !item.text.trim() && item.calls.length + item.images.length === 0);
  if (empty) return `The message with role '${empty.role}' must not be empty.`;
  if (/\p{Surrogate}/u.test(turn.text)) return "The request body is not valid JSON: no low surrogate in string.";
  return pairingFault(turn) ?? (turn.api === "responses" ? reasoningFault(turn) : undefined);
}
