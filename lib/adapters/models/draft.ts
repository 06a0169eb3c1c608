import type OpenAI from "openai";
import { z } from "zod";
import type { ThinkingFilter } from "./thinking";
import type { RawCall } from "./tool-calls";
import type { Call, Image, Usage } from "./types";

/** A reply as far as it has come. */
export type Draft = {
  text: ThinkingFilter;
  calls: RawCall[];
  /** Characters of text, thinking and arguments. */
  size: number;
  /** In Chat Completions' words. A reply without one was cut. */
  finish?: string;
  error?: unknown;
  usage: Usage | null;
};

/** One call in the terms of one API. */
export type Wire = {
  draft: Draft;
  send(client: OpenAI): { asResponse(): Promise<Response> };
  hear(event: unknown): void;
  /** What to replay with the reply, given its calls as they are stored. */
  opaque(calls: Call[]): unknown;
};

/** A field that providers leave out, null or fill with something else, none of which spoils a reply. */
export function lenient<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema
    .nullish()
    .transform((value) => value ?? undefined)
    .catch(undefined);
}

const count = lenient(z.number().min(0).max(1e9).transform(Math.ceil));
const details = lenient(z.object({ cached_tokens: count, cache_write_tokens: count }));

/** Usage in either API's words. */
export const ReportedUsage: z.ZodType<Usage | undefined> = lenient(
  z
    .object({
      prompt_tokens: count,
      input_tokens: count,
      completion_tokens: count,
      output_tokens: count,
      total_tokens: count,
      prompt_tokens_details: details,
      input_tokens_details: details,
      prompt_cache_hit_tokens: count,
      cached_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
      cost: lenient(z.number().min(0)),
    })
    .transform((usage): Usage | undefined => {
      const stated = usage.prompt_tokens ?? usage.input_tokens ?? 0;
      const { cache_read_input_tokens: read = 0, cache_creation_input_tokens: created = 0 } = usage;
      const split = usage.prompt_tokens_details ?? usage.input_tokens_details;
      // Anthropic counts its cache beside the input. Some gateways add it in, and some pass it on as it is.
      const beside = read + created > stated || (usage.prompt_tokens === undefined && !split);
      const inputTokens = stated + (beside ? read + created : 0);
      const hits = split?.cached_tokens || usage.prompt_cache_hit_tokens || usage.cached_tokens || read;
      const cachedTokens = Math.min(hits, inputTokens);
      const cacheWriteTokens = Math.min(split?.cache_write_tokens || created, inputTokens - cachedTokens);
      // Gemini counts thinking only in the total.
      const outputTokens = Math.max(
        usage.completion_tokens ?? usage.output_tokens ?? 0,
        (usage.total_tokens ?? 0) - inputTokens,
      );
      // Zeros are a gateway's way of not knowing.
      if (inputTokens + outputTokens === 0 && !usage.cost) return undefined;
      const cost = usage.cost !== undefined && { costUsd: usage.cost };
      return { inputTokens, cachedTokens, outputTokens, ...(cacheWriteTokens > 0 && { cacheWriteTokens }), ...cost };
    }),
);

/** llama.cpp tells its cache hits beside the usage. */
export const Timings: z.ZodType<{ cache_n?: number } | undefined> = lenient(z.object({ cache_n: count }));

/** Arguments come as text, or from llama.cpp as an object. */
export const ArgumentText: z.ZodType<string> = z
  .unknown()
  .optional()
  .transform((value) => (typeof value === "string" ? value : value == null ? "" : JSON.stringify(value)));

/** Several providers refuse a blank message, or half a character. */
export function filled(text: string): string {
  return /\S/.test(text) ? text.toWellFormed() : "(empty)";
}

export function dataUrl({ mime, base64 }: Image): string {
  return `data:${mime};base64,${base64}`;
}
