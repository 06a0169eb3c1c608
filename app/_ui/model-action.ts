"use server";

import { type ActionResult, act } from "@/app/_server/action";
import { listProviderModels } from "@/lib/core/runs/test-provider";

export async function listProviderModelsAction(input: unknown): Promise<ActionResult<string[]>> {
  return act(listProviderModels, input);
}
