import { z } from "zod";
import type { Ctx, Tx } from "./ctx";
import { transact } from "./db/transact";
import { Refusal } from "./errors";
import type { Locale } from "./i18n";
import { describeIssues } from "./issues";
import { once } from "./receipts";
import { storableDeep } from "./text";

export const HOOK_POINTS = ["message", "run_start", "before_tool", "after_tool", "run_end"] as const;
export type HookPoint = (typeof HOOK_POINTS)[number];

/** The user that an operation acts for. Only jobs and channels meet one who is `disabled`. */
export type Actor = {
  id: string;
  name: string;
  owner: boolean;
  locale: Locale;
  timezone: string;
  disabled?: true;
  /** Where they have a hook that is switched on. */
  hookPoints?: readonly string[];
  /** Names the outside agent that acts with their token. What it writes is not the person's words. */
  caller?: string;
};

/** Changes rows, in one transaction. */
export type Command<Input, Output> = {
  atomic: true;
  input: z.ZodType<Input>;
  run(tx: Tx, user: Actor, input: Input): Promise<Output>;
};

/** Reads, or needs files or the network and so opens its own transactions. */
export type Procedure<Input, Output> = {
  atomic: false;
  input: z.ZodType<Input>;
  /** Repeats that overlap may each run, so one that makes a row puts the request's `key` in a unique column. */
  run(ctx: Ctx, user: Actor, input: Input, key?: string): Promise<Output>;
};

export type Operation<Input, Output> = Command<Input, Output> | Procedure<Input, Output>;

export function command<Input, Output>(
  input: z.ZodType<Input>,
  run: Command<Input, Output>["run"],
): Command<Input, Output> {
  return { atomic: true, input, run };
}

export function procedure<Input, Output>(
  input: z.ZodType<Input>,
  run: Procedure<Input, Output>["run"],
): Procedure<Input, Output> {
  return { atomic: false, input, run };
}

export const NoInput: z.ZodType<object> = z.object({});
export type ById = { id: string };
export const ById: z.ZodType<ById> = z.object({ id: z.string().min(1).max(100) });

export type Paging = { limit: number; offset: number };
export const Paging = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  offset: z.coerce.number().int().min(0).max(1_000_000_000).default(0),
}) satisfies z.ZodType<Paging>;

/** A string whose excess is a 413, not a 400. */
export function sizedText(limit: number): z.ZodString {
  const error = `longer than the limit of ${limit.toLocaleString("en")} characters`;
  return z.string().refine((text) => text.length <= limit || [...text].length <= limit, { error, params: { limit } });
}

/** Parses outside data, making its text storable. The refusal names the fields at fault. */
export function parseInput<Input>(schema: z.ZodType<Input>, raw: unknown): Input {
  const parsed = schema.safeParse(storableDeep(raw));
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const excess = issues.find((issue) => issue.code === "custom" && issue.params?.limit);
  if (excess?.code === "custom") {
    throw new Refusal("too_large", describeIssues([excess]).en, `内容超过了 ${excess.params?.limit} 个字符的上限`);
  }
  const described = describeIssues(issues);
  throw new Refusal("invalid_input", described.en, described["zh-CN"]);
}

/** The one way from a route, action or page into an operation. A repeated `key` gets the first output, as JSON. */
export async function perform<Input, Output>(
  ctx: Ctx,
  user: Actor,
  operation: Operation<Input, Output>,
  raw: unknown,
  key?: string,
): Promise<Output> {
  const input = parseInput(operation.input, raw);
  const scope = `user:${user.id}`;
  if (operation.atomic) {
    return transact(ctx, "inbound", (tx) => {
      ctx.live.changed(tx, user.id);
      const run = (): Promise<Output> => operation.run(tx, user, input);
      return key === undefined ? run() : once(tx, scope, key, run);
    });
  }
  const run = (): Promise<Output> => operation.run(ctx, user, input, key);
  return key === undefined ? run() : once(ctx, scope, key, run);
}
