import { useRef, useState } from "react";
import { listProviderModelsAction } from "@/app/_ui/model-action";
import { useAction } from "@/app/_ui/use-action";
import type { PresetId } from "@/lib/adapters/models/types";
import type { ModelSpec } from "@/lib/core/agents/model-choice";
import type { Provider } from "@/lib/core/agents/providers";
import type { ProviderTest } from "@/lib/core/runs/test-provider";
import { checkNetworkAction, testProviderAction } from "../actions";
import {
  connectionOf,
  type Draft,
  draftOfPreset,
  draftOfProvider,
  type Inputs,
  withFindings,
  withInputs,
} from "./draft";

type Outcome = { draft: Draft; test: ProviderTest; fakeIp: boolean };

export type ProviderDraft = {
  draft: Draft;
  /** Whether the inputs are other than those stored. */
  changed: boolean;
  /** Of the present inputs. */
  test: ProviderTest | null;
  testing: boolean;
  error: string | null;
  /** A test saw a fake-IP proxy that is not allowed yet. */
  fakeIp: boolean;
  /** The models that the provider lists, once asked. */
  offered: string[];
  choose(preset: PresetId): void;
  edit(changes: Partial<Inputs>): void;
  setContext(text: string): void;
  listModels(): Promise<void>;
  /** Null if it could not run, or the inputs changed meanwhile. */
  runTest(price: ModelSpec["price"]): Promise<Outcome | null>;
};

/** A provider's inputs, and what was found out about them, which lasts only as long as they do. */
export function useProviderDraft(provider: Provider | undefined, firstPreset: PresetId): ProviderDraft {
  const [draft, setDraft] = useState(() => (provider ? draftOfProvider(provider) : draftOfPreset(firstPreset)));
  const [changed, setChanged] = useState(!provider);
  const [test, setTest] = useState<ProviderTest | null>(null);
  const [fakeIp, setFakeIp] = useState(false);
  const [listed, setListed] = useState({ of: "", names: [] as string[] });
  const edits = useRef(0);
  const probe = useAction(testProviderAction);
  const network = useAction(checkNetworkAction);
  const list = useAction(listProviderModelsAction);
  const target = { providerId: provider?.id, ...connectionOf(draft, provider) };
  const targetKey = JSON.stringify(target);

  function change(next: Draft): void {
    edits.current++;
    setDraft(next);
    setChanged(true);
    setTest(null);
  }

  async function listModels(): Promise<void> {
    if (listed.of === targetKey || !draft.baseUrl || list.pending) return;
    const result = await list.run(target);
    if (result.ok && result.value.length > 0) setListed({ of: targetKey, names: result.value });
  }

  async function runTest(price: ModelSpec["price"]): Promise<Outcome | null> {
    const before = edits.current;
    setTest(null);
    const [seen, result] = await Promise.all([
      network.run({ url: draft.baseUrl.normalize("NFKC").trim() }),
      probe.run({ ...target, model: { name: draft.model, price } }),
    ]);
    if (edits.current !== before || !result.ok) return null;
    const found = result.value;
    const learn = (old: Draft): Draft => (found.ok ? withFindings(old, found) : old);
    const detected = seen.ok && seen.value.fakeIpDetected && !seen.value.allowFakeIp;
    if (detected) setFakeIp(true);
    setDraft(learn);
    setTest(found);
    return { draft: learn(draft), test: found, fakeIp: detected };
  }

  return {
    draft,
    changed,
    test,
    testing: probe.pending,
    error: probe.error,
    fakeIp,
    offered: listed.of === targetKey ? listed.names : [],
    choose: (preset) => change(provider?.preset === preset ? draftOfProvider(provider) : draftOfPreset(preset)),
    edit: (changes) => change(withInputs(draft, changes)),
    setContext: (context) => setDraft({ ...draft, context, contextTyped: context.trim() !== "" }),
    listModels,
    runTest,
  };
}
