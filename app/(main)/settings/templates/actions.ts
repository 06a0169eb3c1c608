"use server";

import { type ActionResult, act } from "@/app/_server/action";
import {
  createTemplate,
  deleteTemplate,
  type Preview,
  previewTemplate,
  updateTemplate,
} from "@/lib/features/extensions/templates/operations";

export async function createTemplateAction(input: unknown): Promise<ActionResult<object>> {
  return act(createTemplate, input);
}

export async function updateTemplateAction(input: unknown): Promise<ActionResult<object>> {
  return act(updateTemplate, input);
}

export async function deleteTemplateAction(input: unknown): Promise<ActionResult<object>> {
  return act(deleteTemplate, input);
}

export async function previewTemplateAction(input: unknown): Promise<ActionResult<Preview>> {
  return act(previewTemplate, input);
}
