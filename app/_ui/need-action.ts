"use server";

import { type ActionResult, act } from "@/app/_server/action";
import { answerNeed, listClosedNeeds, type Need } from "@/lib/core/needs/needs";
import type { Given } from "@/lib/core/needs/read-answer";

export async function answerNeedAction(input: { id: string; edit?: object } & Given): Promise<ActionResult<Need>> {
  return act(answerNeed, input);
}

export async function listClosedNeedsAction(input: { ids: string[] }): Promise<ActionResult<Need[]>> {
  return act(listClosedNeeds, input);
}
