"use server";

import { type ActionResult, act } from "@/app/_server/action";
import { answerNeed, type Need } from "@/lib/core/needs/needs";
import type { Given } from "@/lib/core/needs/read-answer";

export async function answerNeedAction(input: { id: string } & Given): Promise<ActionResult<Need>> {
  return act(answerNeed, input);
}
