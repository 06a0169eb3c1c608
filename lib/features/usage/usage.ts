import { z } from "zod";
import { type Procedure, procedure } from "@/lib/platform/operation";
import { type Attention, attentionOf } from "./attention";
import { daysOf } from "./days";
import { type Spend, type Spending, spendingOf } from "./spend";

export type Usage = Omit<Spending, "total" | "days"> & {
  /** Dates in `timezone`, both included. */
  from: string;
  to: string;
  timezone: string;
  total: Spend & Attention;
  /** Every day of the range, oldest first. */
  days: (Spend & Attention & { date: string })[];
};

const Day = z.iso
  .date("must be a date such as 2027-01-31")
  .refine((date) => date >= "2000" && date < "3000", "must be in the years 2000 to 2999");

/** `top` is how many tasks, and how many rules, are named. */
export const getUsage: Procedure<{ from?: string; to?: string; top: number }, Usage> = procedure(
  z.object({ from: Day.optional(), to: Day.optional(), top: z.coerce.number().int().min(1).max(200).default(10) }),
  async (ctx, { id, timezone }, { top, ...range }) => {
    const days = daysOf(range, ctx.clock.now(), timezone);
    const spending = await spendingOf(ctx, id, days, top);
    const attention = await attentionOf(ctx, id, days);
    return {
      ...{ from: days.dates[0] ?? "", to: days.dates.at(-1) ?? "", timezone },
      ...spending,
      total: { ...spending.total, ...attention.total },
      days: days.dates.flatMap((date, index) => {
        const [spend, counts] = [spending.days[index], attention.days[index]];
        return spend && counts ? { date, ...spend, ...counts } : [];
      }),
    };
  },
);
