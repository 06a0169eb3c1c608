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
const details = lenient(z.object({ cached_tokens: count }));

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
      cost: lenient(z.number().min(0)),
    })
    .transform((usage): Usage | undefined => {
      const inputTokens = usage.prompt_tokens ?? usage.input_tokens ?? 0;
      const inDetails = (usage.prompt_tokens_details ?? usage.input_tokens_details)?.cached_tokens;
      const cachedTokens = Math.min(
        inDetails || usage.prompt_cache_hit_tokens || usage.cached_tokens || 0,
        inputTokens,
      );
      // Gemini counts thinking only in the total.
      const outputTokens = Math.max(
        usage.completion_tokens ?? usage.output_tokens ?? 0,
        (usage.total_tokens ?? 0) - inputTokens,
      );
      // Zeros are a gateway's way of not knowing.
      if (inputTokens + outputTokens === 0 && !usage.cost) return undefined;
      return { inputTokens, cachedTokens, outputTokens, ...(usage.cost !== undefined && { costUsd: usage.cost }) };
    }),
);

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
