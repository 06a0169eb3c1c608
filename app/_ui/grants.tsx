"use client";

import { CheckCheck, Folder } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Grant } from "@/lib/core/agents/grants";
import { visible } from "@/lib/platform/text";
import { Button } from "./button";
import { Field, Input, Switch, VERBATIM } from "./field";
import { Fold } from "./fold";
import { Form } from "./form";
import { grantAgentFolderAction, grantRuleFolderAction, revokeGrantAction } from "./grant-actions";
import { Notice } from "./notice";
import { List, Row } from "./row";
import { useAction } from "./use-action";

/** Folders and standing approvals, each with its way out. */
export function Grants({ grants }: { grants: Grant[] }): ReactNode {
  const t = useTranslations("permissions.grants");
  const revoke = useAction(revokeGrantAction);
  if (grants.length === 0) return null;
  return (
    <>
      <List>
        {grants.map(({ id, kind, name, target, writable }) => (
          <Row
            key={id}
            leading={kind === "folder" ? <Folder className="size-4" /> : <CheckCheck className="size-4" />}
            title={t(kind === "always" ? kind : writable ? "writable" : "readOnly", { name })}
            detail={<code className="min-w-0 font-mono wrap-anywhere">{visible(target)}</code>}
            trailing={
              <Button
                variant="danger"
                aria-label={t("revokeNamed", { name: target })}
                disabled={revoke.pending}
                onClick={() => revoke.run({ id })}
                className="whitespace-nowrap"
              >
                {t("revoke")}
              </Button>
            }
          />
        ))}
      </List>
      {revoke.error && <Notice tone="danger">{revoke.error}</Notice>}
    </>
  );
}

type Props = { to: "agent" | "rule"; id: string; lastingDisk: boolean };

export function GrantFolder({ to, id, lastingDisk }: Props): ReactNode {
  const t = useTranslations("permissions.grants");
  const { run, pending, error } = useAction(to === "agent" ? grantAgentFolderAction : grantRuleFolderAction);

  async function submit({ name, path, writable }: Record<string, string>, form: HTMLFormElement): Promise<void> {
    if ((await run({ id, name, path, writable: Boolean(writable) })).ok) form.reset();
  }

  return (
    <Fold summary={t("add")}>
      {lastingDisk ? (
        <Form onSubmit={submit} className="flex flex-col gap-5 pt-2 pb-3">
          <div className="grid gap-5 sm:grid-cols-2">
            <Field label={t("path")} hint={t("pathHint")}>
              <Input name="path" required placeholder="~/Documents/notes" {...VERBATIM} />
            </Field>
            <Field label={t("name")} hint={t("nameHint")}>
              <Input name="name" required maxLength={41} placeholder="notes" {...VERBATIM} />
            </Field>
          </div>
          <Switch name="writable" label={t("canWrite")} hint={t("canWriteHint")} />
          {error && <Notice tone="danger">{error}</Notice>}
          <Button type="submit" pending={pending} className="self-start">
            {t("grant")}
          </Button>
        </Form>
      ) : (
        <p className="ps-5 text-sm text-muted">{t("noDisk")}</p>
      )}
    </Fold>
  );
}
