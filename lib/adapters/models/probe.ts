import { randomInt } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";
import { storable } from "@/lib/platform/text";
import { fetchModels, findContext, type Reach } from "./catalogue";
import type { Endpoint, FaultCode, Image, ModelFault, ModelReply, ModelRequest, ToolSpec, Turn } from "./types";

export type Probe =
  | { ok: true; vision: boolean; contextTokens: number | null; contextCut: boolean }
  | { ok: false; code: FaultCode | "no_tools"; detail: string };

type Failed = Extract<Probe, { ok: false }>;
type Ask = (turns: Turn[], tools: ToolSpec[]) => Promise<ModelReply | ModelFault>;

const SYSTEM = "This is a connection test. Do as asked, in as few words as you can.";
/** Thinking counts towards the cap, and a local model may have to be loaded first. */
const LIMITS = { maxOutputTokens: 2_048, timeoutMs: 120_000 };

const DOOR_NUMBER: ToolSpec = {
  name: "door_number",
  description: "Looks up the number that is painted on a door.",
  parameters: { type: "object", properties: { door: { type: "string" } }, required: ["door"] },
};

const failed = ({ code, detail }: Omit<Failed, "ok">): Failed => ({ ok: false, code, detail });

function pngChunk(type: string, data: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

/** Green beside yellow: a pair that a model which cannot see is unlikely to guess. */
function picture(): Image {
  const side = 64;
  const pixels = Array.from({ length: side }, (_, x) => (x < side / 2 ? [0, 170, 0] : [255, 235, 0]));
  const row = Buffer.from([0, ...pixels.flat()]);
  const png = Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    pngChunk("IHDR", Buffer.from([0, 0, 0, side, 0, 0, 0, side, 8, 2, 0, 0, 0])),
    pngChunk("IDAT", deflateSync(Buffer.alloc(row.length * side, row))),
    pngChunk("IEND", Buffer.alloc(0)),
  ]);
  return { mime: "image/png", base64: png.toString("base64") };
}

/** The model must call the tool, and then tell a number that only the result held. */
async function tryTools(ask: Ask): Promise<Failed | undefined> {
  const question: Turn = { role: "user", text: "Look up the number of the front door with the tool, then tell me it." };
  const first = await ask([question], [DOOR_NUMBER]);
  if (!first.ok) {
    const noTools = first.code === "misconfigured" && /\btools?\b|jinja/i.test(first.detail);
    return failed(noTools ? { code: "no_tools", detail: first.detail } : first);
  }
  const { text, calls, opaque } = first;
  if (!calls.some(({ name, broken }) => name === DOOR_NUMBER.name && !broken)) {
    return failed({ code: "no_tools", detail: "The model did not call the tool that it was asked to call." });
  }
  const number = String(randomInt(100, 1_000));
  const results = calls.map(({ id }): Turn => ({ role: "tool", callId: id, text: number }));
  const second = await ask([question, { role: "assistant", text, calls, opaque }, ...results], [DOOR_NUMBER]);
  if (!second.ok) return failed(second);
  if (second.text.includes(number)) return undefined;
  return failed({ code: "no_tools", detail: "The model called the tool but did not use its result." });
}

async function tryVision(ask: Ask): Promise<boolean | Failed> {
  const reply = await ask(
    [{ role: "user", text: "Name the two colours in this picture, in English.", images: [picture()] }],
    [],
  );
  if (reply.ok) return /green/i.test(reply.text) && /yellow/i.test(reply.text);
  // Servers turn a picture down in many ways, a 500 among them. Only these say nothing about the model.
  const unrelated =
    reply.code === "passing" ? !reply.detail.startsWith("500") : /^(aborted|no_balance)$/.test(reply.code);
  return unrelated ? failed(reply) : false;
}

/** Finds out what a model can do, in three small calls. `call` makes and meters them. */
export async function probeModel(
  endpoint: Endpoint,
  model: string,
  { call, ...reach }: Reach & { call(request: ModelRequest): Promise<ModelReply | ModelFault> },
): Promise<Probe> {
  const ask: Ask = (turns, tools) => call({ model, system: SYSTEM, turns, tools, ...LIMITS });
  const noTools = await tryTools(ask);
  if (noTools) return noTools;
  const vision = await tryVision(ask);
  if (typeof vision !== "boolean") return vision;
  return { ok: true, vision, ...(await findContext(endpoint, model, reach)) };
}

/** The names that an endpoint offers, sorted. Empty when it will not say. */
export async function listModels(endpoint: Endpoint, reach: Reach): Promise<string[]> {
  const models = await fetchModels(endpoint, reach);
  return [...new Set(models.map(({ id }) => storable(id).replace(/^models\//, "")))].sort();
}
