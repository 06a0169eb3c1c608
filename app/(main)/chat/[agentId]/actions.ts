"use server";

import { type ActionResult, act } from "@/app/_server/action";
import type { Message } from "@/lib/core/conversations/messages";
import { sendMessage } from "@/lib/features/chat/receive";

export async function sendMessageAction(input: Parameters<typeof sendMessage.run>[2]): Promise<ActionResult<Message>> {
  return act(sendMessage, input);
}
