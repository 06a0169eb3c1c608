import { updateSettings } from "@/lib/core/accounts/settings";
import { createRule, runRule } from "@/lib/features/rules/operations";
import { getRule, listFirings, listRules } from "@/lib/features/rules/views";
import type { DriverName } from "./drivers";
import { startWorld } from "./world";

const POLL_MS = 2_000;

export const daily = (time = "08:00") => ({ type: "daily", time });
/** For a rule that a test only runs by hand. */
const YEARLY = { type: "cron", expression: "0 4 1 7 *" };

/** A world whose owner lives in Shanghai, where its clock starts on Monday 2027-01-04 at 17:00. */
export async function startRules(driver: DriverName, options: Parameters<typeof startWorld>[1] = {}) {
  const w = await startWorld(driver, options);
  await w.act(updateSettings, { timezone: "Asia/Shanghai" });
  const runs = ({ id }: { id: string }) => w.act(listFirings, { id, limit: 200 });
  /** The latest run, once there are this many and it has ended. */
  const ended = (rule: { id: string }, count: number) =>
    w.until(async () => {
      const all = await runs(rule);
      return all.length >= count && all[0].outcome !== "running" && all[0];
    });

  return {
    ...w,
    runs,
    ended,
    rules: () => w.act(listRules),
    rule: ({ id }: { id: string }) => w.act(getRule, { id }),
    make: (kind: string, text: string, more: object = {}) =>
      w.act(createRule, { agentId: "assistant", kind, text, schedule: YEARLY, ...more }),
    async run(rule: { id: string }) {
      const before = (await runs(rule)).length;
      await w.act(runRule, { id: rule.id });
      return ended(rule, before + 1);
    },
    /** Sleeps until just before a time in Shanghai, and is awake for it. */
    async at(time: string) {
      w.ctx.clock.sleepThrough(Date.parse(`${time}+08:00`) - w.ctx.clock.now().getTime() - POLL_MS);
      await w.advance(POLL_MS);
    },
  };
}
