"use server";

import { type ActionResult, act } from "@/app/_server/action";
import { checkNetwork, type Network, updateNetwork } from "@/lib/core/accounts/network";
import { changePassword } from "@/lib/core/accounts/sessions";
import { updateSettings } from "@/lib/core/accounts/settings";
import { createToken, revokeToken } from "@/lib/core/accounts/tokens";
import { createAgent, deleteAgent, updateAgent } from "@/lib/core/agents/agents";
import { createProvider, deleteProvider, updateProvider } from "@/lib/core/agents/providers";
import { updateToolLists } from "@/lib/core/agents/tool-lists";
import { type ProviderTest, testProvider } from "@/lib/core/runs/test-provider";
import { setWorkdays } from "@/lib/features/rules/workdays";
import { type SearchTest, testSearch, updateSearchSettings } from "@/lib/features/web/search-settings";
import { deleteSecret, saveSecret } from "@/lib/features/web/secrets";

type Answer<Value = object> = Promise<ActionResult<Value>>;

export async function createProviderAction(input: unknown): Answer {
  return act(createProvider, input);
}

export async function updateProviderAction(input: unknown): Answer {
  return act(updateProvider, input);
}

export async function deleteProviderAction(input: unknown): Answer {
  return act(deleteProvider, input);
}

export async function testProviderAction(input: unknown): Answer<ProviderTest> {
  return act(testProvider, input);
}

export async function createAgentAction(input: unknown): Answer {
  return act(createAgent, input);
}

export async function updateAgentAction(input: unknown): Answer {
  return act(updateAgent, input);
}

export async function deleteAgentAction(input: unknown): Answer {
  return act(deleteAgent, input);
}

export async function updateToolListsAction(input: unknown): Answer {
  return act(updateToolLists, input);
}

export async function saveSecretAction(input: unknown): Answer {
  return act(saveSecret, input);
}

export async function deleteSecretAction(input: unknown): Answer {
  return act(deleteSecret, input);
}

export async function updateSearchSettingsAction(input: unknown): Answer {
  return act(updateSearchSettings, input);
}

export async function testSearchAction(input: unknown): Answer<SearchTest> {
  return act(testSearch, input);
}

export async function checkNetworkAction(input: unknown): Answer<Network & { fakeIpDetected: boolean }> {
  return act(checkNetwork, input);
}

export async function updateNetworkAction(input: unknown): Answer {
  return act(updateNetwork, input);
}

export async function updateSettingsAction(input: unknown): Answer {
  return act(updateSettings, input);
}

export async function setWorkdaysAction(input: unknown): Answer {
  return act(setWorkdays, input);
}

export async function changePasswordAction(input: unknown): Answer {
  return act(changePassword, input);
}

export async function createTokenAction(input: unknown): Answer<{ id: string; token: string; reach: string }> {
  return act(createToken, input);
}

export async function revokeTokenAction(input: unknown): Answer {
  return act(revokeToken, input);
}
