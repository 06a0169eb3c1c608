"use server";

import { type ActionResult, act } from "@/app/_server/action";
import { grantAgentFolder, revokeGrant } from "@/lib/core/agents/grants";
import { grantRuleFolder } from "@/lib/features/rules/grants";

type Answer = Promise<ActionResult<object>>;

export async function grantAgentFolderAction(input: unknown): Answer {
  return act(grantAgentFolder, input);
}

export async function grantRuleFolderAction(input: unknown): Answer {
  return act(grantRuleFolder, input);
}

export async function revokeGrantAction(input: unknown): Answer {
  return act(revokeGrant, input);
}
