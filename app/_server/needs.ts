import { z } from "zod";
import { type Need, needOf } from "@/lib/core/needs/needs";
import { type Procedure, procedure } from "@/lib/platform/operation";
import { load } from "./page";

const Response = z.object({ option: z.int().nullable(), edit: z.record(z.string(), z.unknown()).optional() });

/** A need with how it was answered. Its `answer` alone is a label, in the language of that day. */
export type AnsweredNeed = Need & Partial<z.infer<typeof Response>>;

/** Those of these needs that are closed. */
export const listClosedNeeds: Procedure<{ ids: string[] }, AnsweredNeed[]> = procedure(
  z.object({ ids: z.array(z.string().max(100)).max(10_000) }),
  async (ctx, user, { ids }) => {
    const rows = await ctx.db.need.findMany({ where: { userId: user.id, id: { in: ids }, state: { not: "open" } } });
    return rows.map((row) => ({ ...needOf(ctx, user, row), ...Response.safeParse(row.response).data }));
  },
);

/** The items, each answered approval among them with its option and edit. */
export async function withAnswers<Item extends { id: string; need?: Need | null }>(items: Item[]): Promise<Item[]> {
  const ids = items.flatMap(({ need }) => (need?.kind === "approval" && need.state === "answered" ? need.id : []));
  const closed = ids.length > 0 ? await load(listClosedNeeds, { ids }) : [];
  return items.map((item) => {
    const need = closed.find(({ id }) => id === item.need?.id);
    return need ? { ...item, need } : item;
  });
}
