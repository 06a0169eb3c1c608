"use client";

import { Check, Minus } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Need } from "@/lib/core/needs/needs";
import type { Given } from "@/lib/core/needs/read-answer";
import { Approval } from "./approval";
import { Button, LinkButton } from "./button";
import { CopyButton } from "./copy-button";
import { cx } from "./cx";
import { Markdown } from "./markdown";
import { Notice } from "./notice";
import { ReplyBox } from "./reply-box";
import { type NeedProps, useAnswering } from "./use-answering";

const MENDED_AT: Record<string, string> = { workdays: "/settings/workdays", not_receiving: "/settings/channels" };

function Outcome({ need, lost, unsent }: { need: Need; lost: boolean; unsent: string }): ReactNode {
  const t = useTranslations("needs");
  const { state, answer, reason } = need;
  const Icon = answer === null ? Minus : Check;
  const unanswered = reason ?? t(state === "expired" ? "expired" : "closed");
  return (
    <div className="col-start-1 row-start-1 min-w-0 text-sm text-muted">
      <p className="flex gap-1.5">
        <Icon className="mt-0.75 size-4 shrink-0" />
        <span className="line-clamp-2 min-w-0">
          {answer === null ? unanswered : t(lost ? "answeredFirst" : "answered", { answer })}
        </span>
      </p>
      {unsent && (
        <div className="flex items-center gap-1 ps-5.5">
          <span className="truncate">{t("unsent", { text: unsent })}</span>
          <CopyButton text={unsent} />
        </div>
      )}
    </div>
  );
}

/** The ways to answer a need, or what became of it. */
export function NeedActions(props: NeedProps): ReactNode {
  const { need, keepsHeight } = props;
  const t = useTranslations("needs");
  const { latest, sending, lost, error, card, give: send } = useAnswering(props);
  const [draft, setDraft] = useState("");
  const closed = latest.state !== "open";
  const { options, suggested, inSettings, link, acceptsText } = need;

  async function give(given: Given): Promise<void> {
    if (await send(given)) setDraft("");
  }

  return (
    <div ref={card} tabIndex={-1} className="grid grid-cols-1 outline-none" data-need-state={latest.state}>
      {(!closed || keepsHeight) && (
        <div className={cx("col-start-1 row-start-1 flex flex-col gap-3", closed && "invisible")}>
          {(options.length > 0 || inSettings || link) && (
            <div className="flex flex-wrap gap-2">
              {options.map((label, index) => (
                <Button
                  key={label}
                  data-option={index + 1}
                  variant={index + 1 === suggested ? "primary" : "secondary"}
                  pending={sending?.option === index + 1}
                  onClick={() => give({ option: index + 1 })}
                  className="text-start"
                >
                  {label}
                </Button>
              ))}
              {link && (
                <LinkButton href={link.path} variant="primary">
                  {link.label}
                </LinkButton>
              )}
              {inSettings && !link && (
                <LinkButton href={MENDED_AT[need.kind] ?? "/settings"} variant="ghost">
                  {t("settings")}
                </LinkButton>
              )}
            </div>
          )}
          {acceptsText && (
            <ReplyBox
              label={t("answer")}
              placeholder={t(options.length > 0 ? "ownWords" : "answer")}
              value={draft}
              pending={sending?.text !== undefined}
              onChange={setDraft}
              onSend={() => give({ text: draft })}
            />
          )}
          {error && <Notice tone={lost ? "info" : "danger"}>{error}</Notice>}
        </div>
      )}
      {closed && <Outcome need={latest} lost={lost} unsent={sending ? "" : draft.trim()} />}
    </div>
  );
}

/** What a need asks, and its answers. */
export function NeedCard(props: NeedProps): ReactNode {
  const { kind, state, text } = props.need;
  if (kind === "approval") return <Approval {...props} />;
  return (
    <div className={cx("flex flex-col", state === "open" || props.keepsHeight ? "gap-3.5" : "gap-2")}>
      <div className={cx("prose-exact transition-colors", state !== "open" && "text-muted")}>
        <Markdown>{text}</Markdown>
      </div>
      <NeedActions {...props} />
    </div>
  );
}
