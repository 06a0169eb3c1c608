"use client";

import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/_server/action";
import { ChoicesField } from "@/app/_ui/choices-field";
import { Field, Input, Textarea, VERBATIM } from "@/app/_ui/field";
import { NumberField } from "@/app/_ui/number-field";
import { Segmented } from "@/app/_ui/segmented";
import { withCode } from "@/app/_ui/with-code";
import type { Hook } from "@/lib/features/extensions/hooks/views";
import { SaveForm } from "../save-form";
import { createHookAction, updateHookAction } from "./actions";
import { useMade } from "./made";
import { Protocol } from "./protocol";

const POINTS: Hook["points"] = ["message", "run_start", "before_tool", "after_tool", "run_end"];
const GATES: string[] = POINTS.slice(0, 3);

/** `obstacle` is why this host runs no command. */
type Props = { hook?: Hook; owner: boolean; obstacle: string | null };

export function HookForm({ hook, owner, obstacle }: Props): ReactNode {
  const t = useTranslations("hooks");
  const router = useRouter();
  const [, setMade] = useMade();
  const [points, setPoints] = useState<string[]>(hook?.points ?? ["before_tool"]);
  const [how, setHow] = useState<"url" | "command">(hook?.command ? "command" : "url");
  const [targets, setTargets] = useState({ url: hook?.url ?? "", command: hook?.command ?? "" });
  const aboutTools = points.some((point) => point.endsWith("_tool"));
  const target = {
    required: true,
    value: targets[how],
    onChange: (event: { target: { value: string } }) => setTargets({ ...targets, [how]: event.target.value }),
    ...VERBATIM,
  };

  async function save({ name, tools = "", timeoutSeconds }: Record<string, string>): Promise<ActionResult<object>> {
    const patterns = tools.split(/[\s,，、;；]+/).filter(Boolean);
    const fields = { name, points, tools: patterns, timeoutSeconds, [how]: targets[how] };
    const result = await (hook ? updateHookAction({ ...fields, id: hook.id }) : createHookAction(fields));
    if (result.ok && result.value.secret) setMade(result.value);
    if (result.ok && !hook) router.replace(`/settings/hooks/${result.value.id}`);
    return result;
  }

  return (
    <SaveForm save={save}>
      <Field label={t("form.name")} hint={t("form.nameHint")}>
        <Input name="name" required maxLength={60} defaultValue={hook?.name} autoComplete="off" />
      </Field>
      <ChoicesField
        label={t("form.points")}
        hint={withCode(t(points.some((point) => GATES.includes(point)) ? "form.strict" : "form.lenient"))}
        options={POINTS.map((name) => ({ name, label: t(`points.${name}`) }))}
        value={points}
        required
        onChange={setPoints}
      />
      {aboutTools && (
        <Field label={t("form.tools")} hint={withCode(t("form.toolsHint"))}>
          <Input name="tools" defaultValue={hook?.tools.join(", ")} {...VERBATIM} />
        </Field>
      )}
      {owner && (
        <Segmented
          label={t("form.how")}
          options={(["url", "command"] as const).map((value) => ({ value, label: t(`form.${value}`) }))}
          value={how}
          onChange={setHow}
        />
      )}
      {how === "url" ? (
        <Field label={t("form.url")} hint={t(owner ? "form.urlHint" : "form.publicOnly")}>
          <Input inputMode="url" placeholder="https://example.com/errand" {...target} />
        </Field>
      ) : (
        <Field label={t("form.command")} hint={t("form.commandHint")} error={obstacle}>
          <Textarea rows={2} placeholder="python3 ~/hooks/check.py" className="font-mono" {...target} />
        </Field>
      )}
      <Protocol />
      <div className="max-w-48">
        <NumberField
          name="timeoutSeconds"
          label={t("form.timeout")}
          min={1}
          max={60}
          required
          defaultValue={hook?.timeoutSeconds ?? 10}
        />
      </div>
    </SaveForm>
  );
}
