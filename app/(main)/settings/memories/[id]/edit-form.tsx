"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Field, Textarea } from "@/app/_ui/field";
import type { Memory } from "@/lib/features/memory/views";
import { SaveForm } from "../../save-form";
import { updateMemoryAction } from "../actions";
import { KeeperField, type Named, type NamedProject } from "../keeper-field";

/** `version` is the one that the edit began from. */
type Draft = Pick<Memory, "text" | "agentId" | "projectId" | "version">;

type Props = { memory: Memory; agents: Named[]; projects: NamedProject[] };

export function EditForm({ memory, agents, projects }: Props): ReactNode {
  const t = useTranslations("memory");
  const [draft, setDraft] = useState<Draft | null>(null);
  // With nothing unsaved, the form follows what is stored.
  if (draft?.text === memory.text && draft.agentId === memory.agentId && draft.projectId === memory.projectId)
    setDraft(null);
  const { text, agentId, projectId, version } = draft ?? memory;

  async function save(): ReturnType<typeof updateMemoryAction> {
    const result = await updateMemoryAction({ id: memory.id, text, agentId, projectId, version });
    if (result.ok) setDraft(result.value);
    // The error has shown the other change, so the next save may replace it.
    else if (result.code === "conflict") setDraft({ text, agentId, projectId, version: memory.version });
    return result;
  }

  return (
    <SaveForm save={save}>
      <Field label={t("text")}>
        <Textarea
          required
          rows={3}
          value={text}
          onChange={({ target }) => setDraft({ text: target.value, agentId, projectId, version })}
        />
      </Field>
      <KeeperField
        agents={agents}
        projects={projects}
        value={{ agentId, projectId }}
        onChange={(chosen) => setDraft({ text, ...chosen, version })}
      />
    </SaveForm>
  );
}
