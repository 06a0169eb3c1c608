"use server";

import { type ActionResult, act } from "@/app/_server/action";
import {
  createHook,
  deleteHook,
  type SavedHook,
  type Trial,
  tryHook,
  updateHook,
} from "@/lib/features/extensions/hooks/operations";

export async function createHookAction(input: unknown): Promise<ActionResult<SavedHook>> {
  return act(createHook, input);
}

export async function updateHookAction(input: unknown): Promise<ActionResult<SavedHook>> {
  return act(updateHook, input);
}

export async function deleteHookAction(input: unknown): Promise<ActionResult<object>> {
  return act(deleteHook, input);
}

export async function tryHookAction(input: unknown): Promise<ActionResult<Trial>> {
  return act(tryHook, input);
}
