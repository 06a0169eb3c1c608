"use server";

import { type ActionResult, act } from "@/app/_server/action";
import { placeConversation, updateDefaultOptions, updateRunOptions } from "@/lib/features/projects/conversations";
import { addProjectFile, removeProjectFile } from "@/lib/features/projects/files";
import { updateInstructions } from "@/lib/features/projects/instructions";
import type { Project } from "@/lib/features/projects/project";
import { createProject, updateProject } from "@/lib/features/projects/projects";
import { deleteProject } from "@/lib/features/projects/removal";
import { type Choices, getChoices } from "./choices";

export async function createProjectAction(input: unknown): Promise<ActionResult<Project>> {
  return act(createProject, input);
}

export async function updateProjectAction(input: unknown): Promise<ActionResult<Project>> {
  return act(updateProject, input);
}

/** The page has said what goes with it. */
export async function deleteProjectAction(input: { id: string }): Promise<ActionResult<object>> {
  return act(deleteProject, { id: input.id, withContents: true });
}

export async function addProjectFileAction(input: unknown): Promise<ActionResult<object>> {
  return act(addProjectFile, input);
}

export async function removeProjectFileAction(input: unknown): Promise<ActionResult<object>> {
  return act(removeProjectFile, input);
}

export async function placeConversationAction(input: unknown): Promise<ActionResult<object>> {
  return act(placeConversation, input);
}

export async function updateRunOptionsAction(input: unknown): Promise<ActionResult<object>> {
  return act(updateRunOptions, input);
}

export async function updateDefaultOptionsAction(input: unknown): Promise<ActionResult<object>> {
  return act(updateDefaultOptions, input);
}

export async function updateInstructionsAction(input: unknown): Promise<ActionResult<object>> {
  return act(updateInstructions, input);
}

export async function getChoicesAction(input: unknown): Promise<ActionResult<Choices>> {
  return act(getChoices, input);
}
