import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field, Input, Textarea, UNFILLED, VERBATIM } from "@/app/_ui/field";
import { Fold } from "@/app/_ui/fold";
import type { McpServer } from "@/lib/features/extensions/mcp/views";

/** With `server`, an empty field keeps what is stored, none of which the page is given. */
type Props = { server?: McpServer };

export function filled(values: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value.trim() !== ""));
}

export function AddressFields({ server }: Props): ReactNode {
  const t = useTranslations("mcp");
  const headers = server?.headerNames.join(", ");
  return (
    <>
      <Field label={t("url")} hint={t(server ? "moved" : "urlHint")}>
        <Input
          name="url"
          inputMode="url"
          required={!server}
          placeholder={server?.where ?? "https://example.com/mcp"}
          {...VERBATIM}
        />
      </Field>
      <Field label={t("token")} hint={t(server?.auth === "token" ? "kept" : "tokenHint")}>
        <Input name="token" type="password" {...UNFILLED} />
      </Field>
      <Fold summary={t("more")} className="-my-2">
        <div className="flex flex-col gap-5 pb-2">
          <Field label={t("headers")} hint={headers ? t("keptNames", { names: headers }) : t("headersHint")}>
            <Textarea name="headers" rows={2} placeholder="X-API-Key: …" className="font-mono" {...VERBATIM} />
          </Field>
          <div className="grid gap-5 sm:grid-cols-2">
            <Field label={t("clientId")} hint={t(server?.clientId ? "kept" : "clientHint")}>
              <Input name="clientId" placeholder={server?.clientId ?? undefined} {...VERBATIM} />
            </Field>
            <Field label={t("clientSecret")}>
              <Input name="clientSecret" type="password" {...UNFILLED} />
            </Field>
          </div>
        </div>
      </Fold>
    </>
  );
}

export function CommandFields({ server }: Props): ReactNode {
  const t = useTranslations("mcp");
  const names = server?.envNames.join(", ");
  const example = "npx -y @modelcontextprotocol/server-memory";
  return (
    <>
      <Field label={t("command")} hint={t(server ? "moved" : "commandHint")}>
        <Input
          name="command"
          required={!server}
          placeholder={server?.where ?? example}
          className="font-mono"
          {...VERBATIM}
        />
      </Field>
      <Field label={t("env")} hint={names ? t("keptNames", { names }) : t("envHint")}>
        <Textarea name="env" rows={2} placeholder="API_KEY=…" className="font-mono" {...VERBATIM} />
      </Field>
    </>
  );
}
