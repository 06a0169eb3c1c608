"use server";

import { type ActionResult, act } from "@/app/_server/action";
import {
  type Confirmed,
  createRule,
  deleteRule,
  pauseRule,
  resumeRule,
  runRule,
  updateRule,
} from "@/lib/features/rules/operations";
import { type PageReading, previewPages } from "@/lib/features/rules/pages";
import { type Estimate, estimateRule } from "@/lib/features/rules/preview";
import { type Firing, type FiringDetails, getFiring } from "@/lib/features/rules/views";
import type { ById } from "@/lib/platform/operation";

type Answer<Value = object> = Promise<ActionResult<Value>>;

export async function createRuleAction(input: unknown, key?: string): Answer<Confirmed> {
  return act(createRule, input, key);
}

export async function updateRuleAction(input: unknown): Answer<Confirmed> {
  return act(updateRule, input);
}

export async function pauseRuleAction(input: ById): Answer {
  return act(pauseRule, input);
}

export async function resumeRuleAction(input: ById): Answer {
  return act(resumeRule, input);
}

export async function deleteRuleAction(input: ById): Answer {
  return act(deleteRule, input);
}

export async function runRuleAction(input: ById): Answer<Firing> {
  return act(runRule, input);
}

export async function getFiringAction(input: ById & { runId: string }): Answer<FiringDetails> {
  return act(getFiring, input);
}

export async function estimateRuleAction(input: unknown): Answer<Estimate> {
  return act(estimateRule, input);
}

export async function previewPagesAction(input: unknown): Answer<PageReading[]> {
  return act(previewPages, input);
}
