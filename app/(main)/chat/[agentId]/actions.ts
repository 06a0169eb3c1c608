"use server";

import { type ActionResult, act } from "@/app/_server/action";
import type { Message } from "@/lib/core/conversations/messages";
import { sendMessage } from "@/lib/features/chat/receive";
import { stopReply } from "@/lib/features/chat/stop";

export async function sendMessageAction(input: Parameters<typeof sendMessage.run>[2]): Promise<ActionResult<Message>> {
  return act(sendMessage, input);
}

export async function stopReplyAction(input: { id: string; runId?: string }): Promise<ActionResult<unknown>> {
  return act(stopReply, input);
}
