"use server";

import { type ActionResult, act } from "@/app/_server/action";
import { type Compacting, compactConversation, type How } from "@/lib/features/chat/compact";

export async function compactAction(input: { id: string; how: How }): Promise<ActionResult<Compacting>> {
  return act(compactConversation, input);
}
