"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Field, Input } from "@/app/_ui/field";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { McpServer } from "@/lib/features/extensions/mcp/views";
import { SaveForm } from "../../save-form";
import { updateServerAction } from "../actions";
import { AddressFields, CommandFields, filled } from "../fields";

export function Connection({ server }: { server: McpServer }): ReactNode {
  const t = useTranslations("mcp");
  const forget = useAction(updateServerAction);
  // Each save empties the fields, so that no key stays in the page.
  const [saves, setSaves] = useState(0);
  const { id, transport, where, auth, headerNames, envNames, clientId } = server;
  const hasKeys = auth === "token" || clientId !== null || headerNames.length + envNames.length > 0;
  const noKeys = transport === "http" ? { token: "", headers: {}, clientId: "" } : { env: {} };
  const forgetKeys = hasKeys && (
    <Button variant="ghost" pending={forget.pending} onClick={() => forget.run({ id, ...noKeys })}>
      {t("forgetKeys")}
    </Button>
  );
  return (
    <SaveForm
      save={(values) => updateServerAction({ ...filled(values), id })}
      onSaved={() => setSaves(saves + 1)}
      actions={forgetKeys}
    >
      <Field label={t("name")}>
        <Input name="name" required maxLength={40} defaultValue={server.name} autoComplete="off" />
      </Field>
      {transport === "http" && <AddressFields key={`address ${saves}`} server={server} />}
      {(transport === "stdio" || !where) && <CommandFields key={`command ${saves}`} server={server} />}
      {forget.error && <Notice tone="danger">{forget.error}</Notice>}
    </SaveForm>
  );
}
