// What a call, a read or a prompt comes back with, in both protocols.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { parseJson } from "@/lib/adapters/channels/wire";
import { isRecord } from "@/lib/adapters/models/schema";
import { fault, parseReply } from "./fault";
import { type Question, questionOf } from "./question";
import type { Answered } from "./session";

/** `bytes` are an image, a sound or a file. */
export type Part = { text: string } | { bytes: Uint8Array; mime: string; uri?: string };

/** `questions` are by the keys of their replies. Without `replies` the request only has to be sent again afterwards. */
export type Asking = { questions: [string, Question][]; state?: string; replies: boolean };

export type Outcome = { parts: Part[]; failed: boolean } | { asking: Asking };

const URL_REQUIRED = -32_042;
const MOST_QUESTIONS = 5;

const Contents = z.union([
  z.object({ uri: z.string().optional(), text: z.string() }),
  z.object({ uri: z.string().optional(), blob: z.string(), mimeType: z.string().optional() }),
]);

const Block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.enum(["image", "audio"]), data: z.string(), mimeType: z.string() }),
  z.object({ type: z.literal("resource"), resource: Contents }),
  z.object({
    type: z.literal("resource_link"),
    uri: z.string(),
    name: z.string().catch(""),
    description: z.string().catch(""),
  }),
]);

const Called = z.object({
  content: z.array(Block).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
const Read = z.object({ contents: z.array(Contents) });
const Prompted = z.object({ messages: z.array(z.object({ role: z.string(), content: Block })) });

const InputRequired = z.object({
  inputRequests: z
    .record(z.string().max(200), z.object({ method: z.string(), params: z.unknown().optional() }))
    .default({}),
  requestState: z
    .string()
    .max(2 ** 20)
    .optional(),
});
const UrlsRequired = z.object({ elicitations: z.array(z.unknown()).min(1).max(MOST_QUESTIONS) });

function ofContents({ uri, ...contents }: z.infer<typeof Contents>): Part {
  if ("text" in contents) return { text: uri ? `[Resource ${uri}]\n${contents.text}` : contents.text };
  return { bytes: Buffer.from(contents.blob, "base64"), mime: contents.mimeType ?? "", uri };
}

function ofBlock(block: z.infer<typeof Block>): Part {
  if (block.type === "text") return { text: block.text };
  if (block.type === "resource") return ofContents(block.resource);
  if (block.type === "resource_link")
    return { text: `[Link to the resource ${block.uri}] ${block.name} ${block.description}`.trim() };
  return { bytes: Buffer.from(block.data, "base64"), mime: block.mimeType };
}

function askingIn(result: unknown): Asking {
  const { inputRequests, requestState } = parseReply(InputRequired, result);
  const requests = Object.entries(inputRequests);
  if (requests.length > MOST_QUESTIONS || requests.some(([, { method }]) => method !== "elicitation/create"))
    throw fault(
      { kind: "refused", sent: false },
      `The server wants what Errand does not give: a model's help, its folders, or more than ${MOST_QUESTIONS} answers at once.`,
      `服务器要求了 Errand 不提供的东西：调用模型、读取文件夹，或一次回答超过 ${MOST_QUESTIONS} 个问题。`,
    );
  return {
    questions: requests.map(([key, { params }]) => [key, questionOf(params)]),
    state: requestState,
    replies: true,
  };
}

/** Whether the texts say all of a structured result. Many servers wrap their text, or a list of texts, in one field. */
function isRepeated(structured: unknown, texts: string[]): boolean {
  if (structured === undefined || structured === null) return true;
  const fields = isRecord(structured) ? Object.values(structured) : [];
  const values = texts.map((text) => parseJson(text) ?? text);
  const said: unknown[] = [texts, values, ...texts, ...values];
  return [structured, ...(fields.length === 1 ? fields : [])].some((each) =>
    said.some((value) => isDeepStrictEqual(value, each)),
  );
}

function partsOf(method: string, result: unknown): { parts: Part[]; failed: boolean } {
  if (method === "resources/read") return { parts: parseReply(Read, result).contents.map(ofContents), failed: false };
  if (method === "prompts/get") {
    const { messages } = parseReply(Prompted, result);
    return { parts: messages.flatMap(({ role, content }) => [{ text: `[${role}]` }, ofBlock(content)]), failed: false };
  }
  const { content, structuredContent, isError } = parseReply(Called, result);
  const parts = content.map(ofBlock);
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  // Servers are meant to repeat it as text, but many only sum it up there.
  const more = isRepeated(structuredContent, texts) ? [] : [{ text: JSON.stringify(structuredContent) }];
  return { parts: [...parts, ...more], failed: isError === true };
}

export function outcomeOf(method: string, answered: Answered): Outcome {
  if ("result" in answered) {
    const { result } = answered;
    return Object(result).resultType === "input_required" ? { asking: askingIn(result) } : partsOf(method, result);
  }
  const { code, message, data } = answered.error;
  if (code !== URL_REQUIRED) return { parts: [{ text: `Error ${code}: ${message}` }], failed: true };
  const { elicitations } = parseReply(UrlsRequired, data);
  return {
    asking: { questions: elicitations.map((params, index) => [`${index}`, questionOf(params)]), replies: false },
  };
}
