"use client";

import { RefreshCw } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Confirm } from "@/app/_ui/confirm";
import { Field, Textarea, VERBATIM } from "@/app/_ui/field";
import { unlabelled } from "@/app/_ui/format";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import { SaveForm } from "../../save-form";
import { SavedSwitch } from "../../saved-switch";
import { addSkillsAction, updateSkillAction } from "../actions";

export function UseSwitch({ id, on, manual }: { id: string; on: boolean; manual: boolean }): ReactNode {
  const t = useTranslations("skills.one");
  const save = (enabled: boolean): ReturnType<typeof updateSkillAction> => updateSkillAction({ id, enabled });
  return <SavedSwitch label={t("use")} hint={t(manual ? "useManual" : "useHint")} on={on} save={save} />;
}

export function Refetch({ name, source }: { name: string; source: string }): ReactNode {
  const t = useTranslations("skills.one");
  const add = useAction(addSkillsAction);
  const [state, setState] = useState<"idle" | "asking" | "done">("idle");

  async function confirm(): Promise<void> {
    const from = /^https?:/.test(source) ? { url: source } : { path: source };
    if ((await add.run({ ...from, only: [name], replace: true })).ok) setState("done");
  }

  return (
    <>
      <Button
        aria-expanded={state === "asking"}
        onClick={() => setState(state === "asking" ? "idle" : "asking")}
        className="self-start"
      >
        <RefreshCw />
        {t("refetch")}
      </Button>
      {state === "asking" && (
        <Confirm label={t("replace")} pending={add.pending} onConfirm={confirm} onCancel={() => setState("idle")}>
          {add.error ? unlabelled(add.error) : t("refetchWarning")}
        </Confirm>
      )}
      {state === "done" && <Notice tone="success">{t("refetched")}</Notice>}
    </>
  );
}

export function EditForm({ id, text, shipped }: { id: string; text: string; shipped: boolean }): ReactNode {
  const t = useTranslations("skills.one");
  const [draft, setDraft] = useState<string | null>(null);
  // With nothing unsaved, the form follows what is stored.
  if (draft === text) setDraft(null);

  async function save(): ReturnType<typeof updateSkillAction> {
    const result = await updateSkillAction({ id, text: draft ?? text });
    return result.ok ? result : { ...result, message: unlabelled(result.message) };
  }

  return (
    <SaveForm save={save}>
      <Field label="SKILL.md" hint={shipped && t("editShipped")}>
        <Textarea
          required
          rows={16}
          className="font-mono"
          {...VERBATIM}
          value={draft ?? text}
          onChange={({ target }) => setDraft(target.value)}
        />
      </Field>
    </SaveForm>
  );
}
