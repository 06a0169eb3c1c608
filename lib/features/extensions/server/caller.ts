// A caller is an outside agent, known by its token's name. So a new token of the same name carries on its work.
import { z } from "zod";
import { countUse } from "@/lib/core/accounts/throttle";
import type { Scope, Tx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { words } from "@/lib/platform/i18n";
import type { Actor, Operation } from "@/lib/platform/operation";

/** An operation as the MCP server offers it. One that `makes` something takes a `key`, so that a retry makes no second. */
export type Offered = {
  name: string;
  title: string;
  description: string;
  does: "reads" | "makes" | "ends";
  operation: Operation<unknown, object>;
};

export const Key: z.ZodType<string | undefined> = z
  .string()
  .min(1)
  .max(255)
  .optional()
  .describe("Any text that is new for each request. A retry with the same key gets the first answer, and does no more");

export const AgentChoice: z.ZodType<string | undefined> = z
  .string()
  .max(100)
  .optional()
  .describe("From agent_list. Omit for the person's first agent");

const MOST_A_DAY = { tasks: 100, rules: 50, questions: 50 };

export function callerOf({ caller }: Actor): string {
  if (caller === undefined) throw new Error("the user has no caller");
  return caller;
}

/** Counts one more for today. Its lock has a caller's requests for such things take turns. */
export function countMade(tx: Tx, user: Actor, what: keyof typeof MOST_A_DAY): Promise<void> {
  const limit = { name: `caller-${what}`, most: MOST_A_DAY[what], minutes: 24 * 60, what: words(what, what) };
  return countUse(tx, limit, `${user.id} ${callerOf(user)}`);
}

export async function chosenAgent({ db }: Scope, user: Actor, agentId?: string): Promise<string> {
  if (agentId) return agentId;
  return (await db.agent.findFirstOrThrow({ where: { userId: user.id }, orderBy: { createdAt: "asc" } })).id;
}

/** The person's own and another caller's are as if they did not exist. */
export function notYours(what: string): Refusal {
  return new Refusal("not_found", `id: you have no ${what} with that id.`);
}
