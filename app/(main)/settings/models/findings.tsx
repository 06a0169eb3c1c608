import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Notice } from "@/app/_ui/notice";
import type { ProviderTest } from "@/lib/core/runs/test-provider";

const OLLAMA_FIX = "OLLAMA_CONTEXT_LENGTH=32768 ollama serve";

/** What a provider's test found. */
export function Findings({ test, ollama }: { test: ProviderTest; ollama: boolean }): ReactNode {
  const t = useTranslations("settings.found");
  if (!test.ok) {
    const { code, message, detail } = test;
    // The usual words for these send the person to Settings, where they already are.
    const own = code === "bad_key" || code === "misconfigured";
    return (
      <Notice tone="danger">
        <p>{own ? t(code) : message}</p>
        {detail && <p className="mt-1 text-xs text-muted">{detail}</p>}
      </Notice>
    );
  }
  const tokens = test.contextTokens;
  return (
    <>
      <Notice tone="success">
        <p className="font-medium">{t("tools")}</p>
        <ul className="text-muted">
          <li>{t(test.vision ? "vision" : "noVision")}</li>
          <li>{tokens ? t("context", { tokens }) : t("noContext")}</li>
          {!test.priced && <li>{t("noPrice")}</li>}
        </ul>
      </Notice>
      {test.contextCut && (
        <Notice tone="warn">
          <p>{t(ollama ? "ollamaCut" : "cut", { tokens: tokens ?? 0 })}</p>
          {ollama && <code className="mt-1.5 block font-mono text-xs select-all">{OLLAMA_FIX}</code>}
        </Notice>
      )}
    </>
  );
}
