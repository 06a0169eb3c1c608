import { ArrowRight, Bot, Folder, MessageCircle, Search, Settings2, Zap } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { addressOf } from "@/app/_ui/address";
import { inSight } from "@/app/_ui/in-sight";
import { Key } from "@/app/_ui/key";
import { Notice } from "@/app/_ui/notice";
import { GO } from "@/app/_ui/shortcuts";
import { useAction } from "@/app/_ui/use-action";
import { startConversationAction } from "@/app/(main)/chat/[agentId]/conversation-actions";
import { pathOf } from "@/app/(main)/chat/[agentId]/shelf";
import { matching, type Place } from "./place";
import { usePlaces } from "./use-places";

const SHOWN = 80;
const ICONS = {
  command: Zap,
  conversation: MessageCircle,
  agent: Bot,
  project: Folder,
  page: ArrowRight,
  setting: Settings2,
};

/** The page's own control for a command. A side chat that is folded away offers none. */
function controlOf(command: string): HTMLElement | undefined {
  const controls = [...document.querySelectorAll<HTMLElement>(`[data-command=${command}]`)];
  return controls.findLast((each) => each.closest("dialog:modal")) ?? controls.find((each) => each.offsetWidth > 0);
}

function isOffered(place: Place): boolean {
  return "href" in place || place.command === "keys" || place.command === "start" || Boolean(controlOf(place.command));
}

export type ResultsProps = {
  id: string;
  activeId: string;
  query: string;
  /** How many rows down from the first. It wraps. */
  moved: number;
  /** Enter was pressed, perhaps before the rows had come. */
  entered: boolean;
  onTaken(): void;
  onKeys(): void;
  onClose(): void;
};

export function Results({ id, activeId, query, moved, entered, onTaken, onKeys, onClose }: ResultsProps): ReactNode {
  const t = useTranslations("workbench.palette");
  const router = useRouter();
  const { places, settled, error } = usePlaces(query);
  const start = useAction(startConversationAction);
  const words = query.trim();
  const search: Place = { kind: "page", title: t("searchFor", { words }), href: addressOf("/search", { q: words }) };
  const rows = [...matching(places.filter(isOffered), query).slice(0, SHOWN), ...(words ? [search] : [])];
  const active = rows.at(moved % rows.length);

  // Pressed once the palette has gone, since until then nothing else can take the focus.
  const control = useRef<HTMLElement>(undefined);
  useEffect(() => () => control.current?.click(), []);

  function visit(href: string): void {
    onClose();
    router.push(href);
  }

  async function pick(place: Place): Promise<void> {
    if ("href" in place) visit(place.href);
    else if (place.command === "keys") onKeys();
    else if (place.agentId === undefined) {
      control.current = controlOf(place.command);
      onClose();
    } else if (!start.pending) {
      const made = await start.run({ agentId: place.agentId });
      if (made.ok) visit(pathOf(made.value));
    }
  }

  const take = useEffectEvent(() => {
    onTaken();
    if (active) void pick(active);
  });
  useEffect(() => {
    if (entered && settled) take();
  }, [entered, settled]);

  const problem = error ?? start.error;
  return (
    <>
      {problem && (
        <Notice tone="danger" className="mx-1.5 mt-1.5 shrink-0">
          {problem}
        </Notice>
      )}
      <div
        id={id}
        role="listbox"
        aria-label={t("results")}
        aria-busy={!settled}
        className="min-h-14 scroll-py-1.5 overflow-y-auto overscroll-contain p-1.5"
      >
        {rows.map((place) => {
          const Icon = place === search ? Search : ICONS[place.kind];
          const target = "href" in place ? place.href : `${place.command} ${place.agentId}`;
          const key = Object.entries(GO).find(([, { href }]) => href === target)?.[0];
          return (
            <button
              key={target}
              ref={place === active ? inSight : null}
              id={place === active ? activeId : undefined}
              type="button"
              role="option"
              tabIndex={place === active ? 0 : -1}
              aria-selected={place === active}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => pick(place)}
              className="flex min-h-11 w-full items-center gap-3 rounded-control px-2.5 text-start text-sm -outline-offset-2 hover:bg-fill/60 aria-selected:bg-fill desk:min-h-9"
            >
              <Icon className="size-4 text-muted" />
              <span className="min-w-0 flex-1 truncate">
                {place.title} {place.detail && <span className="ms-1 text-muted">{place.detail}</span>}
              </span>
              {key && (
                <span aria-hidden className="hidden gap-1 desk:flex">
                  <Key>g</Key>
                  <Key>{key}</Key>
                </span>
              )}
              {place !== search && <span className="shrink-0 text-xs text-muted">{t(`kinds.${place.kind}`)}</span>}
            </button>
          );
        })}
      </div>
    </>
  );
}
