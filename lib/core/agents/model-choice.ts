import { z } from "zod";
import { EFFORTS, type Effort } from "@/lib/adapters/models/types";

export type ModelSpec = {
  name: string;
  contextTokens?: number;
  /** Whether it takes images. Absent when nobody has found out. */
  vision?: boolean;
  temperature?: number;
  effort?: Effort;
  maxOutputTokens?: number;
  timeoutSeconds?: number;
  /** Dollars per million tokens, over the built-in price list. Cached input costs `input` unless it has its own. */
  price?: { input: number; output: number; cached?: number };
};

export type ModelChoice = ModelSpec & { providerId: string };

/** The models of one run. */
export type ModelSet = { main: ModelChoice; fallback: ModelChoice | null; vision: ModelChoice | null };

const dollars = z.number().min(0).max(10_000);

const spec = z.object({
  name: z.string().trim().min(1).max(200),
  contextTokens: z.int().min(2_000).max(20_000_000).optional(),
  vision: z.boolean().optional(),
  temperature: z.number().min(0).max(2).optional(),
  effort: z.enum(EFFORTS).optional(),
  maxOutputTokens: z.int().min(16).max(1_000_000).optional(),
  timeoutSeconds: z.int().min(5).max(3_600).optional(),
  price: z.object({ input: dollars, output: dollars, cached: dollars.optional() }).optional(),
});

export const ModelSpec: z.ZodType<ModelSpec> = spec;
export const ModelChoice: z.ZodType<ModelChoice> = spec.extend({ providerId: z.string().min(1).max(100) });
export const ModelSet: z.ZodType<ModelSet> = z.object({
  main: ModelChoice,
  fallback: ModelChoice.nullable(),
  vision: ModelChoice.nullable(),
});
