import { ChevronDown, Ellipsis, GitBranch, PanelLeft } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Avatar } from "@/app/_ui/avatar";
import { IconButton } from "@/app/_ui/button";
import { cx } from "@/app/_ui/cx";
import { SearchLink } from "@/app/_ui/search-link";
import type { Timeline } from "@/lib/features/chat/timeline";
import { hasList, pathOf, type Shelf } from "./shelf";
import { StartButton } from "./start";

/** Shown only while the list is no column; see use-shelf.tsx. */
const WITHOUT_COLUMN = "xl:hidden xl:max-2xl:group-has-[[data-side][open]]/chat:inline-flex";

type Props = {
  timeline: Timeline;
  agents: Timeline["agent"][];
  shelf: Shelf;
  onList(): void;
  onManage?(): void;
  /** More buttons. */
  children?: ReactNode;
};

/** Where a conversation comes from and what it reaches. */
function Facts({ origin, folder }: { origin: Timeline["origin"]; folder?: string }): ReactNode {
  const t = useTranslations("conversations");
  return (
    <div className="gutter flex shrink-0 flex-wrap items-center gap-x-4 text-xs text-muted empty:hidden">
      {origin && (
        <Link
          href={`/search/messages/${origin.messageId}`}
          prefetch={false}
          className="-my-2 flex min-h-11 min-w-0 items-center gap-1.5 rounded-md hover:text-ink desk:my-0 desk:min-h-6"
        >
          <GitBranch className="size-3.5" />
          <span className="truncate">{t("branchedFrom", { title: origin.title || t("main") })}</span>
        </Link>
      )}
      {folder && <p className="min-w-0 wrap-anywhere">{t("worksIn", { path: folder })}</p>}
    </div>
  );
}

/** A phone has no sidebar, so there the name is a switch: the system's own picker, laid over it unseen. */
export function Header({ timeline, agents, shelf, onList, onManage, children }: Props): ReactNode {
  const { agent, named, origin } = timeline;
  const { current, rows, projects } = shelf;
  const t = useTranslations();
  const router = useRouter();
  const listed = hasList(shelf);
  const news = rows.some(({ id, unread }) => unread && id !== current?.id);
  const project = projects.find(({ id }) => id === current?.projectId);
  const under = [agent.name, project?.name, current?.archived && t("conversations.archived")].filter(Boolean);
  return (
    <>
      <header className="gutter flex h-14 shrink-0 items-center gap-0.5 md:gap-1.5">
        {listed && (
          <IconButton
            label={[t("conversations.title"), news && t("conversations.unread")].filter(Boolean).join(" · ")}
            aria-haspopup="dialog"
            onClick={onList}
            className={cx("-ms-3", WITHOUT_COLUMN)}
          >
            <PanelLeft />
            {news && <span className="absolute end-1.5 top-1.5 size-2 rounded-full bg-accent desk:end-1 desk:top-1" />}
          </IconButton>
        )}
        <div className="relative me-auto flex min-h-11 min-w-0 items-center gap-2.5 rounded-control outline-offset-2 outline-accent has-focus-visible:outline-2">
          <div className={cx("flex", listed && "max-md:hidden")}>
            <Avatar name={agent.name} />
          </div>
          <div className="min-w-0">
            <h1 className={cx("truncate font-semibold", named && "leading-5")}>
              {named ? named.name || t("conversations.untitled") : agent.name}
            </h1>
            {named && <p className="truncate text-xs text-muted">{under.join(" · ")}</p>}
          </div>
          {agents.length > 1 && (
            <>
              <ChevronDown className="-ms-1 size-4 text-muted md:hidden" />
              <select
                aria-label={t("chat.switchAgent")}
                value={agent.id}
                onChange={({ target }) => router.push(pathOf({ agentId: target.value }))}
                className="absolute inset-0 size-full bg-raised opacity-0 md:hidden"
              >
                {agents.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </select>
            </>
          )}
        </div>
        <div className="-me-3 flex">
          <SearchLink className="md:hidden" />
          <StartButton agentId={agent.id} className={listed ? cx("max-md:hidden", WITHOUT_COLUMN) : undefined} />
          {children}
          {onManage && (
            <IconButton label={t("conversations.manage")} aria-haspopup="dialog" onClick={onManage}>
              <Ellipsis />
            </IconButton>
          )}
        </div>
      </header>
      <Facts origin={origin} folder={current?.folder?.path} />
    </>
  );
}
