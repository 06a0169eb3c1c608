"use server";

import { type ActionResult, act } from "@/app/_server/action";
import type { Listed } from "@/lib/core/conversations/conversations";
import { changeConversation } from "@/lib/core/conversations/named";
import { type Deleted, deleteConversation } from "@/lib/features/chat/conversations/delete";
import { branchConversation, openConversation, openSideChat } from "@/lib/features/chat/conversations/open";

export async function startConversationAction(input: {
  agentId: string;
  projectId?: string;
}): Promise<ActionResult<Listed>> {
  return act(openConversation, { ...input, reuse: true });
}

export async function changeConversationAction(input: {
  id: string;
  title?: string;
  archived?: boolean;
}): Promise<ActionResult<Listed>> {
  return act(changeConversation, input);
}

export async function branchConversationAction(input: {
  id: string;
  messageId: string;
}): Promise<ActionResult<Listed>> {
  return act(branchConversation, input);
}

export async function deleteConversationAction(input: { id: string }): Promise<ActionResult<Deleted>> {
  return act(deleteConversation, input);
}

export async function openSideChatAction(input: { agentId: string; id?: string }): Promise<ActionResult<Listed>> {
  return act(openSideChat, input);
}
