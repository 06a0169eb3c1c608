import { Check, Clock, Minus, X } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Need } from "@/lib/core/needs/needs";
import { visible } from "@/lib/platform/text";
import { EditForm, ReasonForm } from "./approval-forms";
import { type Arguments, asReason, linesOf } from "./arguments";
import { Button, LinkButton } from "./button";
import { cx } from "./cx";
import { Markdown } from "./markdown";
import { Notice } from "./notice";
import { Time } from "./time";
import { type NeedProps, useAnswering } from "./use-answering";

const [APPROVE, REFUSE, ALWAYS] = [1, 2, 3];

const ICONS = {
  approved: Check,
  edited: Check,
  always: Check,
  refused: X,
  expired: Clock,
  withdrawn: Minus,
  closed: Minus,
};

function outcomeOf({ state, option, edit, reason }: Need): keyof typeof ICONS {
  if (state === "expired") return "expired";
  if (state !== "answered" || option === undefined) return reason ? "withdrawn" : "closed";
  if (option === APPROVE) return edit ? "edited" : "approved";
  return option === ALWAYS ? "always" : "refused";
}

function Outcome({ need, lost }: { need: Need; lost: boolean }): ReactNode {
  const t = useTranslations("needs.approval");
  const outcome = outcomeOf(need);
  const Icon = ICONS[outcome];
  // The database keeps no order of keys.
  const order = Object.keys(need.action?.input ?? {});
  const why = need.option === null ? need.answer : need.reason;
  return (
    <div role="status" className="col-start-1 row-start-1 flex min-w-0 gap-1.5 text-sm text-muted">
      <Icon className="mt-0.75 size-4 shrink-0" />
      <div className="min-w-0 flex-1">
        <p className="font-medium text-ink">{t(`outcomes.${outcome}`)}</p>
        {why && <p className="whitespace-pre-wrap">{why}</p>}
        {lost && <p>{t("tooLate")}</p>}
        {need.edit && (
          <pre className="mt-2 rounded-xl bg-sunken px-4 py-3 font-mono text-xs wrap-anywhere whitespace-break-spaces text-ink">
            {visible(linesOf(need.edit, order))}
          </pre>
        )}
      </div>
    </div>
  );
}

/** The whole action, then the answers to it. None of them is put forward, and none has the focus. */
export function Approval(props: NeedProps): ReactNode {
  const { text, options, action, link, expiresAt } = props.need;
  const t = useTranslations("needs.approval");
  const { latest, sending, lost, error, card, give } = useAnswering(props);
  const [form, setForm] = useState<"edit" | "reason" | null>(null);
  const closed = latest.state !== "open";
  const input = (action?.input ?? {}) as Arguments;

  function closeForm(): void {
    setForm(null);
    card.current?.focus({ preventScroll: true });
  }

  const footer = { pending: sending !== null, error, onCancel: closeForm };
  return (
    <div ref={card} tabIndex={-1} data-need-state={latest.state} className="flex flex-col gap-3.5 outline-none">
      <div className={cx("prose-exact", closed && "text-muted", latest.edit && "[&_pre]:line-through")}>
        <Markdown>{text}</Markdown>
      </div>
      <div className="grid grid-cols-1">
        {(!closed || props.keepsHeight) && (
          <div className={cx("col-start-1 row-start-1 flex flex-col gap-3", closed && "invisible")}>
            {form === "edit" && (
              <EditForm {...footer} input={input} onApprove={(edit) => give({ option: APPROVE, edit })} />
            )}
            {form === "reason" && (
              <ReasonForm
                {...footer}
                onRefuse={(reason) => give(reason.trim() ? { text: asReason(reason) } : { option: REFUSE })}
              />
            )}
            {!form && (
              <>
                <div className="flex flex-wrap gap-2">
                  {options.map((label, index) => (
                    <Button
                      key={label}
                      pending={sending?.option === index + 1}
                      onClick={() => give({ option: index + 1 })}
                    >
                      {label}
                    </Button>
                  ))}
                </div>
                {error && <Notice tone={lost ? "info" : "danger"}>{error}</Notice>}
                <div className="-mx-2 -my-2 flex flex-wrap *:px-2! *:underline *:decoration-edge *:underline-offset-4 desk:-my-1">
                  {Object.keys(input).length > 0 && (
                    <Button variant="ghost" onClick={() => setForm("edit")}>
                      {t("edit")}
                    </Button>
                  )}
                  {link && (
                    <LinkButton href={link.path} prefetch={false} variant="ghost">
                      {link.label}
                    </LinkButton>
                  )}
                  <Button variant="ghost" onClick={() => setForm("reason")}>
                    {t("giveReason")}
                  </Button>
                </div>
              </>
            )}
            {expiresAt && (
              <p className="text-xs text-muted">
                {t.rich("expires", { time: () => <Time at={expiresAt} format="scheduled" /> })}
              </p>
            )}
          </div>
        )}
        {closed && <Outcome need={latest} lost={lost} />}
      </div>
    </div>
  );
}
