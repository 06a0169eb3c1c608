"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { cx } from "@/app/_ui/cx";
import { EffortField } from "@/app/_ui/effort-field";
import { Field, Input, Textarea } from "@/app/_ui/field";
import { Fold } from "@/app/_ui/fold";
import { ModelPicker } from "@/app/_ui/model-picker";
import { NumberField } from "@/app/_ui/number-field";
import { Segmented } from "@/app/_ui/segmented";
import type { Effort } from "@/lib/adapters/models/types";
import type { Agent } from "@/lib/core/agents/agents";
import { LEVELS } from "@/lib/core/agents/level";
import type { ModelChoice } from "@/lib/core/agents/model-choice";
import type { Provider } from "@/lib/core/agents/providers";
import { readNumber } from "@/lib/platform/numbers";
import { createAgentAction, updateAgentAction } from "../actions";
import { ContextField } from "../context-field";
import { SaveForm } from "../save-form";

const TUNING = ["contextTokens", "temperature", "maxOutputTokens", "timeoutSeconds"] as const;

/** Tuning is stored with a model, so an agent on the default model takes that one as its own. */
function tuned(
  choice: ModelChoice | null,
  values: Record<string, string>,
  effort: Effort | null,
  usual?: Provider,
): ModelChoice | null {
  const numbers = Object.fromEntries(TUNING.map((name) => [name, readNumber(values[name])]));
  const tuning = { ...numbers, effort: effort ?? undefined };
  if (choice) return { ...choice, ...tuning };
  if (!usual || Object.values(tuning).every((value) => value === undefined)) return null;
  return { providerId: usual.id, name: usual.model.name, ...tuning };
}

function AdvancedFields({ agent }: { agent?: Agent }): ReactNode {
  const t = useTranslations("settings");
  const model = agent?.model;
  return (
    <div className="grid gap-5 sm:grid-cols-2">
      <ContextField name="contextTokens" defaultValue={model?.contextTokens} />
      <NumberField
        name="temperature"
        label={t("agents.temperature")}
        hint={t("agents.temperatureHint")}
        placeholder={t("automatic")}
        min={0}
        max={2}
        fractional
        defaultValue={model?.temperature}
      />
      <NumberField
        name="maxOutputTokens"
        label={t("agents.maxOutputTokens")}
        hint={t("agents.maxOutputTokensHint")}
        placeholder={t("automatic")}
        min={16}
        max={1_000_000}
        defaultValue={model?.maxOutputTokens}
      />
      <NumberField
        name="timeoutSeconds"
        label={t("agents.timeoutSeconds")}
        hint={t("agents.timeoutSecondsHint")}
        placeholder="180"
        min={5}
        max={3_600}
        defaultValue={model?.timeoutSeconds}
      />
      <NumberField
        name="maxRunningTasks"
        label={t("general.maxRunningTasks")}
        placeholder="2"
        min={1}
        max={10}
        required={Boolean(agent)}
        defaultValue={agent?.maxRunningTasks}
      />
    </div>
  );
}

type Props = { agent?: Agent; providers: Provider[]; owner: boolean };

export function AgentForm({ agent, providers, owner }: Props): ReactNode {
  const t = useTranslations("settings");
  const [level, setLevel] = useState(agent?.level ?? "workspace");
  const [models, setModels] = useState({
    model: agent?.model ?? null,
    fallbackModel: agent?.fallbackModel ?? null,
    visionModel: agent?.visionModel ?? null,
  });
  const [effort, setEffort] = useState(agent?.model?.effort ?? null);
  const [usual] = providers;
  const levels = LEVELS.filter((value) => owner || value !== "full");

  function save(values: Record<string, string>): ReturnType<typeof createAgentAction> {
    return (agent ? updateAgentAction : createAgentAction)({
      ...models,
      id: agent?.id,
      name: values.name,
      instructions: values.instructions,
      level,
      model: tuned(models.model, values, effort, usual),
      maxRunningTasks: readNumber(values.maxRunningTasks),
    });
  }

  function picker(role: keyof typeof models, blank: string, hint?: string): ReactNode {
    const onChange = (choice: ModelChoice | null): void => setModels({ ...models, [role]: choice });
    return <ModelPicker label={t(`agents.${role}`)} value={models[role]} {...{ hint, blank, providers, onChange }} />;
  }

  return (
    <SaveForm save={save} leaveTo={agent ? undefined : "/settings/agents"}>
      <Field label={t("agents.name")}>
        <Input name="name" required maxLength={60} autoComplete="off" defaultValue={agent?.name} />
      </Field>
      <Field label={t("agents.instructions")}>
        <Textarea
          name="instructions"
          rows={5}
          placeholder={t("agents.instructionsExample")}
          defaultValue={agent?.instructions}
        />
      </Field>
      {picker("model", usual ? t("agents.defaultModel", { name: usual.model.name }) : t("models.none"))}
      <Segmented
        label={t("agents.level")}
        hint={[...levels, "any" as const].map((value) => (
          <span key={value} className={cx("block not-first:mt-1", value === level && "text-ink")}>
            {t(`agents.levelHints.${value}`)}
          </span>
        ))}
        options={levels.map((value) => ({ value, label: t(`agents.levels.${value}`) }))}
        value={level}
        onChange={setLevel}
      />
      <div>
        <Fold summary={t("agents.otherModels")}>
          <div className="flex flex-col gap-5 pt-2 pb-5">
            {picker("fallbackModel", t("agents.noModel"), t("agents.fallbackModelHint"))}
            {picker("visionModel", t("agents.noModel"), t("agents.visionModelHint"))}
          </div>
        </Fold>
        <Fold summary={t("advanced")}>
          <div className="flex flex-col gap-5 pt-2">
            <EffortField value={effort} onChange={setEffort} />
            <AdvancedFields agent={agent} />
            {!models.model && <p className="text-xs text-muted">{t("agents.tuningNote")}</p>}
          </div>
        </Fold>
      </div>
    </SaveForm>
  );
}
