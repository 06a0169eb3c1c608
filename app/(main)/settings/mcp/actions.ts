"use server";

import { type ActionResult, act } from "@/app/_server/action";
import {
  addMcpServer,
  deleteMcpServer,
  markMcpTools,
  refreshMcpServer,
  updateMcpServer,
} from "@/lib/features/extensions/mcp/operations";
import { endMcpAccess, startMcpSignIn } from "@/lib/features/extensions/mcp/sign-in";

export async function addServerAction(input: unknown, key: string): Promise<ActionResult<{ id: string }>> {
  return act(addMcpServer, input, key);
}

export async function updateServerAction(input: unknown): Promise<ActionResult<object>> {
  return act(updateMcpServer, input);
}

export async function refreshServerAction(input: unknown): Promise<ActionResult<object>> {
  return act(refreshMcpServer, input);
}

export async function deleteServerAction(input: unknown): Promise<ActionResult<object>> {
  return act(deleteMcpServer, input);
}

export async function markToolsAction(input: unknown): Promise<ActionResult<object>> {
  return act(markMcpTools, input);
}

export async function signInAction(input: unknown): Promise<ActionResult<{ url: string }>> {
  return act(startMcpSignIn, input);
}

export async function signOutAction(input: unknown): Promise<ActionResult<object>> {
  return act(endMcpAccess, input);
}
