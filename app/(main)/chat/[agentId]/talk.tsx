import { ArrowDown } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useRef,
  useState,
  useTransition,
} from "react";
import { Button, IconButton, LinkButton } from "@/app/_ui/button";
import { cx } from "@/app/_ui/cx";
import { Fold } from "@/app/_ui/fold";
import { Steps } from "@/app/_ui/steps";
import type { Timeline, TimelineItem } from "@/lib/features/chat/timeline";
import type { Slash } from "./commands";
import { Compaction } from "./compaction";
import { Composer, type ComposerHandle } from "./composer";
import { ContextRing } from "./context-ring";
import type { Draft } from "./draft";
import { Message, Prose, Unsent } from "./message";
import { Turn } from "./turn";
import { useScroll } from "./use-scroll";
import { useSending } from "./use-sending";
import { useShown } from "./use-shown";
import { workingOf } from "./use-stop";

/** What the main conversation and its side chat have in common. */
export type Setting = {
  userId: string;
  pageSize: number;
  /** The most characters that a message may have. */
  longest: number;
  templates: Slash[];
};

type Props = Setting & {
  timeline: Timeline;
  /** Left out for an agent's default conversation. */
  conversationId?: string;
  /** The message that the address points at. */
  reach?: string;
  side?: boolean;
  /** Shown until something is said. */
  welcome: ReactNode;
  /** Shown above the composer. */
  notice?: ReactNode;
  tools?: ReactNode;
  ref: Ref<ComposerHandle>;
};

/** A new message pushes the oldest out of the timeline. While the reader may be up there, those stay in the page. */
function useItems(latest: TimelineItem[], away: boolean): TimelineItem[] {
  const [{ from, items }, setShown] = useState({ from: latest, items: latest });
  if (from === latest) return items;
  const pushedOut = away ? items.findIndex(({ id }) => id === latest[0]?.id) : 0;
  const shown = { from: latest, items: [...items.slice(0, Math.max(pushedOut, 0)), ...latest] };
  setShown(shown);
  return shown.items;
}

/** A conversation's messages, the turn at work, and the composer. */
export function Talk(props: Props): ReactNode {
  const { timeline, conversationId, userId, reach, pageSize, longest, templates, side, welcome, notice, tools } = props;
  const { agent, turn, hasMore } = timeline;
  const holder = { userId, id: conversationId ?? agent.id };
  const workbench = useTranslations("workbench");
  const t = useTranslations("chat");
  const router = useRouter();
  const [loading, startLoading] = useTransition();
  const composer = useRef<ComposerHandle>(null);
  const { scroller, away, toEnd, reveal } = useScroll();
  useShown(timeline, scroller, away);
  const items = useItems(timeline.items, away);
  const sending = useSending(holder, agent.id, conversationId, items);
  const empty = items.length + sending.outgoing.length === 0;

  const revealReached = useEffectEvent(reveal);
  useEffect(() => {
    if (reach) revealReached(reach);
  }, [reach]);

  /** The address says how far back each of the page's two conversations is shown. */
  function go(name: "count" | "m", value: string): void {
    const query = new URLSearchParams(location.search);
    const prefix = side ? "side-" : "";
    for (const each of ["count", "m"]) query.delete(prefix + each);
    query.set(prefix + name, value);
    if (conversationId && !side) query.set("c", conversationId);
    startLoading(() => router.replace(`?${query}`, { scroll: false }));
  }

  function loadEarlier(): void {
    go("count", `${items.filter(({ type }) => type === "message").length + pageSize}`);
  }

  function send(draft: Draft): void {
    sending.send(draft);
    toEnd();
  }

  useImperativeHandle(props.ref, () => ({ add: (more) => composer.current?.add(more) }));

  const place = {
    agentId: agent.id,
    branchable: !side,
    onReveal(id: string): void {
      if (!reveal(id)) go("m", id);
    },
  };

  function show(item: TimelineItem, index: number): ReactNode {
    if (item.type === "message") {
      const reply = (quote: Draft["quote"]): void => composer.current?.add({ quote });
      const next = items.slice(index + 1).find((later) => later.type === "message");
      return (
        <Message
          key={item.id}
          {...place}
          conversationId={timeline.conversationId}
          message={item}
          next={next}
          agentName={agent.name}
          onReply={reply}
        />
      );
    }
    if (item.type === "words") {
      return (
        <div key={item.id} className="pt-1.5">
          <Prose agentId={agent.id} text={item.text} />
        </div>
      );
    }
    if (item.steps[0]?.compacted) return <Compaction key={item.id} step={item.steps[0]} />;
    return (
      <Fold key={item.id} summary={t("steps.count", { count: item.steps.length })} className="-my-2.5 desk:-my-2">
        <div className="ms-1.5 mb-3 border-s ps-4">
          <Steps steps={item.steps} />
        </div>
      </Fold>
    );
  }

  return (
    <>
      <div
        ref={scroller}
        className="relative flex min-h-0 flex-1 flex-col-reverse overflow-y-auto overscroll-contain mask-t-from-[calc(100%-0.75rem)] mask-b-from-[calc(100%-1rem)] [overflow-anchor:none] [scrollbar-gutter:stable_both-edges] data-ready:flex-col"
      >
        <div
          className={cx(
            "mx-auto flex w-full max-w-page shrink-0 grow flex-col gap-2 pt-3 pb-5",
            side ? "px-5" : "gutter",
          )}
        >
          {hasMore && (
            <Button variant="ghost" pending={loading} onClick={loadEarlier} className="self-center">
              {t("earlier")}
            </Button>
          )}
          {timeline.olderId && (
            <LinkButton
              href={`/search/messages/${timeline.olderId}`}
              prefetch={false}
              variant="ghost"
              className="self-center"
            >
              {t("older")}
            </LinkButton>
          )}
          {empty && welcome}
          <div
            role="log"
            aria-label={side ? workbench("side.title") : t("conversation")}
            className="flex flex-col gap-2"
          >
            {items.map(show)}
          </div>
          {sending.outgoing.map((outgoing) => (
            <Unsent
              key={outgoing.key}
              {...place}
              outgoing={outgoing}
              onRetry={() => sending.retry(outgoing.key)}
              onEdit={() => {
                composer.current?.add(outgoing.draft);
                sending.discard(outgoing.key);
              }}
            />
          ))}
          {turn && <Turn key={turn.runId} turn={turn} items={items} />}
        </div>
      </div>
      <div className={cx("relative mx-auto w-full max-w-page shrink-0 px-3 pb-1.5 md:pb-6", !side && "md:px-7")}>
        {away && (
          <div className="absolute start-1/2 bottom-full mb-3 -translate-x-1/2 animate-appear">
            <IconButton variant="secondary" label={t("latest")} onClick={toEnd}>
              <ArrowDown />
            </IconButton>
          </div>
        )}
        {notice}
        <Composer
          ref={composer}
          agentId={agent.id}
          working={workingOf(timeline)}
          onSend={send}
          {...{ holder, longest, templates, side }}
          tools={
            <>
              {tools}
              <ContextRing timeline={timeline} />
            </>
          }
        />
      </div>
    </>
  );
}
