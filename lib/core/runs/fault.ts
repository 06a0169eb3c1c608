import { z } from "zod";
import { FAULT_CODES } from "@/lib/adapters/models/types";

/** Why a run failed. */
export const Fault = z.object({
  code: z.enum([
    ...FAULT_CODES,
    "no_model",
    "no_progress",
    "no_reply",
    "time_limit",
    "budget",
    "crashed",
    "expired",
    "reported",
    "login",
  ]),
  /** The provider's or the model's own words. */
  detail: z.string().optional(),
  /** The model that was chosen, if its provider is gone. */
  model: z.string().optional(),
  provider: z.object({ id: z.string(), name: z.string(), borrowed: z.boolean().optional() }).optional(),
});

export type Fault = z.infer<typeof Fault>;

/** Only the person can mend it, and until then every call to that provider fails alike. */
export function isProviderFault({ code }: Pick<Fault, "code">): boolean {
  return code === "bad_key" || code === "no_balance" || code === "misconfigured";
}
