"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Field, Input, Textarea } from "@/app/_ui/field";
import { Segmented } from "@/app/_ui/segmented";
import type { Level } from "@/lib/core/agents/level";
import type { Project, ProjectSettings } from "@/lib/features/projects/project";
import { SaveForm } from "../../settings/save-form";
import { updateProjectAction } from "../actions";
import type { Choices } from "../choices";
import { OptionFields } from "../option-fields";

const NARROWER = ["workspace", "read-only"] as const;

type Props = { project: Project; agentLevel: Level; choices: Choices };

/** It sends only what was edited, so that a change made elsewhere meanwhile stays. */
export function SettingsForm({ project, agentLevel, choices }: Props): ReactNode {
  const t = useTranslations("projects.settings");
  const levelName = useTranslations("settings.agents.levels");
  const [edits, setEdits] = useState<Partial<ProjectSettings>>({});
  const unsaved = Object.entries(edits).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(project[name as keyof ProjectSettings]),
  );
  if (unsaved.length < Object.keys(edits).length) setEdits(Object.fromEntries(unsaved));
  const { name, instructions, level, model, effort, skills } = { ...project, ...edits };
  const edit = (changes: Partial<ProjectSettings>): void => setEdits({ ...edits, ...changes });

  return (
    <SaveForm save={() => updateProjectAction({ ...edits, id: project.id })}>
      <Field label={t("name")}>
        <Input
          required
          maxLength={60}
          autoComplete="off"
          value={name}
          onChange={({ target }) => edit({ name: target.value })}
        />
      </Field>
      <Field label={t("instructions")} hint={t("instructionsHint")}>
        <Textarea
          rows={5}
          placeholder={t("instructionsExample")}
          value={instructions}
          onChange={({ target }) => edit({ instructions: target.value })}
        />
      </Field>
      <OptionFields choices={choices} value={{ model, effort, skills }} onChange={edit} />
      <Segmented
        label={t("level")}
        hint={t("levelHint", { level: levelName(agentLevel) })}
        options={[
          { value: "full" as const, label: t("asAgent") },
          ...NARROWER.map((value) => ({ value, label: levelName(value) })),
        ]}
        value={level ?? "full"}
        onChange={(chosen) => edit({ level: chosen === "full" ? null : chosen })}
      />
    </SaveForm>
  );
}
