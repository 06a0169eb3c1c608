import { onTestFinished } from "vitest";
import { z } from "zod";
import { callModel } from "@/lib/adapters/models/call";
import type { CallOptions, Endpoint, ModelFault, ModelReply, ModelRequest, Turn } from "@/lib/adapters/models/types";
import { type ModelOptions, type Script, startModel } from "@/tests/fakes/model";
import { PROFILES, type ProfileName } from "@/tests/fakes/model/profiles";
import { testClock } from "@/tests/support/clock";

export type RigOptions = ModelOptions & { api?: Endpoint["api"]; baseUrl?: string; name?: string; apiKey?: string };

export const PROFILE_NAMES = Object.keys(PROFILES) as ProfileName[];
export const APIS = ["chat", "responses"] as const;
export const IMAGE = { mime: "image/png", base64: "aGk=" };

const input = z.object({ city: z.string(), days: z.int().positive().nullable().optional() });
const TOOLS = [{ name: "weather", description: "The forecast.", parameters: z.toJSONSchema(input) }];

export const user = (text: string): Turn => ({ role: "user", text });

/** A fake provider, as a custom endpoint with the real service's address. Every request goes to the fake. */
export async function rig(options: RigOptions = {}) {
  const model = await startModel(options);
  onTestFinished(model.close);
  const { api = "chat", baseUrl = PROFILES[options.profile ?? "plain"].home, name = model.name } = options;
  const endpoint: Endpoint = { preset: "custom", baseUrl, apiKey: options.apiKey ?? model.key, api };
  const clock = testClock();
  const reach = {
    clock,
    fetch(url: string | URL | Request, init?: RequestInit) {
      const inApi = String(url).startsWith(baseUrl);
      const path = inApi ? `/v1${String(url).slice(baseUrl.length)}` : new URL(String(url)).pathname;
      return fetch(new URL(path, model.url), init);
    },
  };
  const send = (request: Partial<ModelRequest> = {}, more: Partial<CallOptions> = {}) =>
    callModel(
      endpoint,
      { model: name, system: "Be brief.", turns: [user("go")], tools: TOOLS, timeoutMs: 60_000, ...request },
      { ...reach, signal: new AbortController().signal, ...more },
    );
  const once = (script: Script, request?: Partial<ModelRequest>, more?: Partial<CallOptions>) => {
    model.chat("go", script);
    return send(request, more);
  };
  return { model, name, endpoint, clock, reach, send, once };
}

export function replyOf(outcome: ModelReply | ModelFault): ModelReply {
  if (!outcome.ok) throw new Error(`${outcome.code}: ${outcome.detail}`);
  return outcome;
}

/** The reply and its calls' results, as they come back from the database. */
export function stored({ text, calls, opaque }: ModelReply): Turn[] {
  const results = calls.map(({ id }) => ({ role: "tool", callId: id, text: "sunny" }));
  return JSON.parse(JSON.stringify([{ role: "assistant", text, calls, opaque }, ...results]));
}

/** A Chat Completions stream of these deltas. */
export function streamOf(deltas: unknown[], finish = "stop"): Script {
  const choices = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: finish }];
  const body = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join("");
  return { raw: { type: "text/event-stream", body } };
}
