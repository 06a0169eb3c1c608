"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/app/_ui/button";
import { CopyButton } from "@/app/_ui/copy-button";
import { Input, Switch } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { List, Row } from "@/app/_ui/row";
import { Time } from "@/app/_ui/time";
import type { ApiToken } from "@/lib/core/accounts/tokens";
import { createTokenAction, revokeTokenAction } from "../actions";
import { useShownOnce } from "../use-shown-once";
import { Connect } from "./connect";

export function Tokens({ tokens, mcpUrl }: { tokens: ApiToken[]; mcpUrl: string }): ReactNode {
  const mcp = useTranslations("callers");
  const t = useTranslations("settings.account");
  const { made, error, creating, revoking, submit, remove } = useShownOnce(createTokenAction, revokeTokenAction);

  return (
    <div className="flex flex-col gap-4">
      <Form onSubmit={submit} className="grid grid-cols-[1fr_auto] gap-x-2 gap-y-3">
        <Input
          name="name"
          required
          maxLength={100}
          autoComplete="off"
          aria-label={t("tokenName")}
          placeholder={t("tokenExample")}
        />
        <Button type="submit" pending={creating}>
          {t("create")}
        </Button>
        <div className="col-span-2">
          <Switch name="reach" value="mcp" label={mcp("only")} hint={mcp("onlyHint")} />
        </div>
      </Form>
      {error && <Notice tone="danger">{error}</Notice>}
      {made && (
        <Notice tone="success" action={<CopyButton text={made.token} />}>
          <p>{t("shownOnce")}</p>
          <code className="mt-1 block font-mono text-xs break-all select-all">{made.token}</code>
        </Notice>
      )}
      <Connect url={mcpUrl} token={made?.reach === "mcp" ? made.token : undefined} />
      {tokens.length > 0 && (
        <List>
          {tokens.map(({ id, name, reach, lastUsedAt }) => (
            <Row
              key={id}
              title={name}
              detail={
                <>
                  <span>{mcp(`reach.${reach}`)}</span>
                  <span>
                    {t(lastUsedAt ? "lastUsed" : "neverUsed")} {lastUsedAt && <Time at={lastUsedAt} />}
                  </span>
                </>
              }
              trailing={
                <Button
                  variant="danger"
                  aria-label={t("revokeNamed", { name })}
                  disabled={revoking}
                  onClick={() => remove(id)}
                >
                  {t("revoke")}
                </Button>
              }
            />
          ))}
        </List>
      )}
    </div>
  );
}
