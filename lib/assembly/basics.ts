import { systemClock } from "@/lib/platform/clock";
import { type Env, loadConfig } from "@/lib/platform/config";
import type { Ctx } from "@/lib/platform/ctx";
import { createLog } from "@/lib/platform/log";

/** The part of a Ctx that comes before the database. */
export type Basics = Pick<Ctx, "config" | "clock" | "log">;

export function basicsOf(env: Env): Basics {
  const config = loadConfig(env);
  return { config, clock: systemClock(), log: createLog(config) };
}
