"use server";

import { type ActionResult, act } from "@/app/_server/action";
import { type Added, addSkills } from "@/lib/features/extensions/skills/add";
import { deleteSkill, getSkillFile, updateSkill } from "@/lib/features/extensions/skills/operations";

export async function addSkillsAction(input: unknown): Promise<ActionResult<Added>> {
  return act(addSkills, input);
}

export async function updateSkillAction(input: unknown): Promise<ActionResult<{ text: string }>> {
  return act(updateSkill, input);
}

export async function deleteSkillAction(input: unknown): Promise<ActionResult<object>> {
  return act(deleteSkill, input);
}

export async function skillFileAction(input: unknown): Promise<ActionResult<{ text: string | null }>> {
  return act(getSkillFile, input);
}
