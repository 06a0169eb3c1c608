"use client";

import {
  AlarmClock,
  CalendarDays,
  ChartColumn,
  Command,
  FolderClosed,
  Inbox,
  ListChecks,
  MessageCircle,
  Settings2,
} from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Palette, type View } from "@/app/_palette/palette";
import { Avatar } from "./avatar";
import { IconButton } from "./button";
import { cx } from "./cx";
import { useKeyboardRoom } from "./keyboard";
import { Logo } from "./logo";
import { SearchLink } from "./search-link";
import { useChord, useShortcuts } from "./shortcuts";

/** `news`: one of its web conversations holds a result, reminder or question that no page has shown. */
type Agent = { id: string; name: string; news: boolean };
type Nav = { agents: Agent[]; needCount: number };
type Opener = { onPalette(): void };

function chatPath({ id }: Agent): string {
  return `/chat/${encodeURIComponent(id)}`;
}

function NavLink({ href, className, children }: { href: string; className: string; children: ReactNode }): ReactNode {
  const current = `${usePathname()}/`.startsWith(`${href}/`);
  // A live update empties the router's cache, so prefetching would repeat on every one.
  return (
    <Link href={href} prefetch={false} aria-current={current ? "page" : undefined} className={className}>
      {children}
    </Link>
  );
}

function Badge({ count, className }: { count: number; className: string }): ReactNode {
  return (
    <span
      className={cx(
        "min-w-4.5 rounded-full bg-accent px-1 text-center text-[0.6875rem]/4.5 font-semibold text-on-accent tabular-nums",
        className,
      )}
    >
      {count > 99 ? "99+" : count}
    </span>
  );
}

function NewsDot({ className }: { className: string }): ReactNode {
  const t = useTranslations("conversations");
  return (
    <span
      data-news
      aria-hidden
      title={t("unread")}
      className={cx("size-2 shrink-0 rounded-full bg-accent", className)}
    />
  );
}

const ROW =
  "flex min-h-11 shrink-0 items-center gap-2.5 rounded-control px-2.5 text-sm font-medium text-muted transition-colors hover:bg-fill hover:text-ink aria-[current]:bg-raised aria-[current]:text-ink aria-[current]:shadow-lift desk:min-h-9 [&>svg]:mx-0.75 [&>svg]:size-4.5";

function Sidebar({ agents, needCount, userName, onPalette }: Nav & Opener & { userName: string }): ReactNode {
  const t = useTranslations("common.nav");
  const palette = useTranslations("workbench.palette");
  const chord = useChord("K");
  return (
    <nav
      aria-label={t("label")}
      className="fixed inset-y-0 start-0 hidden w-60 flex-col gap-0.5 overflow-y-auto border-e bg-sunken p-3 ps-[max(0.75rem,env(safe-area-inset-left))] md:flex"
    >
      <div className="mb-3.5 flex items-center gap-2.5 ps-2.5 font-semibold tracking-tight">
        <Logo className="size-6" />
        Errand
        <SearchLink className="ms-auto" />
      </div>
      {agents.map((agent) => (
        <NavLink key={agent.id} href={chatPath(agent)} className={ROW}>
          <Avatar name={agent.name} size="sm" />
          <span className="truncate">{agent.name}</span>
          {agent.news && <NewsDot className="ms-auto" />}
        </NavLink>
      ))}
      <NavLink href="/planner" className={cx(ROW, "mt-4")}>
        <CalendarDays />
        {t("planner")}
      </NavLink>
      <NavLink href="/projects" className={ROW}>
        <FolderClosed />
        {t("projects")}
      </NavLink>
      <NavLink href="/tasks" className={ROW}>
        <ListChecks />
        {t("tasks")}
      </NavLink>
      <NavLink href="/rules" className={ROW}>
        <AlarmClock />
        {t("rules")}
      </NavLink>
      {needCount > 0 && (
        <NavLink href="/needs" className={ROW}>
          <Inbox />
          {t("needs")}
          <Badge count={needCount} className="ms-auto" />
        </NavLink>
      )}
      <button
        type="button"
        aria-haspopup="dialog"
        aria-label={palette("title")}
        aria-keyshortcuts={chord.name}
        onClick={onPalette}
        className={cx(ROW, "mt-auto")}
      >
        <Command />
        {palette("short")}
        <span aria-hidden className="ms-auto hidden text-xs font-normal desk:block">
          {chord.shown}
        </span>
      </button>
      <NavLink href="/usage" className={ROW}>
        <ChartColumn />
        {t("usage")}
      </NavLink>
      <NavLink href="/settings" className={ROW}>
        <Settings2 />
        <span className="shrink-0">{t("settings")}</span>
        <span aria-hidden className="ms-auto truncate text-xs font-normal text-muted">
          {userName}
        </span>
      </NavLink>
    </nav>
  );
}

const TAB =
  "flex h-12 w-[clamp(2.75rem,20vw-1.375rem,3.875rem)] flex-col items-center justify-center gap-0.5 rounded-full text-[0.6875rem]/3.5 font-medium text-muted transition-colors aria-[current]:bg-raised aria-[current]:text-accent aria-[current]:shadow-lift [&>svg]:size-5";

/** Five tabs keep the centre, and the inbox comes and goes beside them, so nothing moves under a finger. */
function Tabs({ agents, needCount, onPalette }: Nav & Opener): ReactNode {
  const t = useTranslations("common.nav");
  const palette = useTranslations("workbench.palette");
  const pathname = usePathname();
  const chats = agents.map(chatPath);
  const withNews = agents.find(({ news }) => news);
  const [lastChat, setLastChat] = useState("");
  if (pathname !== lastChat && chats.includes(pathname)) setLastChat(pathname);
  return (
    <nav
      data-tabs
      aria-label={t("label")}
      className="sticky bottom-0 z-10 grid shrink-0 grid-cols-[1fr_auto_1fr] items-center bg-canvas pt-1.5 pb-[max(0.5rem,env(safe-area-inset-bottom))] md:hidden"
    >
      <IconButton label={palette("title")} aria-haspopup="dialog" onClick={onPalette} className="justify-self-center">
        <Command />
      </IconButton>
      <div className="col-start-2 flex rounded-full bg-fill/70 p-0.75 dark:bg-sunken">
        <NavLink
          href={withNews ? chatPath(withNews) : chats.includes(lastChat) ? lastChat : (chats[0] ?? "/")}
          className={cx(TAB, "relative")}
        >
          {withNews && <NewsDot className="absolute start-1/2 top-1 ms-2" />}
          <MessageCircle />
          {t("chat")}
        </NavLink>
        <NavLink href="/planner" className={TAB}>
          <CalendarDays />
          {t("planner")}
        </NavLink>
        <NavLink href="/tasks" className={TAB}>
          <ListChecks />
          {t("tasks")}
        </NavLink>
        <NavLink href="/rules" className={TAB}>
          <AlarmClock />
          {t("rules")}
        </NavLink>
        <NavLink href="/settings" className={TAB}>
          <Settings2 />
          {t("settings")}
        </NavLink>
      </div>
      {needCount > 0 && (
        <NavLink
          href="/needs"
          className="relative flex size-11 animate-appear items-center justify-center justify-self-center rounded-full bg-accent-soft text-accent aria-[current]:bg-raised aria-[current]:shadow-lift"
        >
          <Inbox className="size-5" />
          <span className="sr-only">{t("needs")}</span>
          <Badge count={needCount} className="absolute end-0 -top-1" />
        </NavLink>
      )}
    </nav>
  );
}

export function Shell({
  agents,
  needCount,
  userName,
  demo,
  children,
}: Nav & { userName: string; demo: boolean; children: ReactNode }): ReactNode {
  const t = useTranslations("common");
  useKeyboardRoom();
  const [view, setView] = useState<View | null>(null);
  const togglePalette = (): void => setView(view ? null : "places");
  useShortcuts(() => setView("keys"));
  return (
    <div data-shell className="flex min-h-dvh flex-col pt-[env(safe-area-inset-top)] md:ps-60">
      <a
        href="#content"
        className="fixed start-3 top-3 z-30 rounded-control bg-raised px-4 py-2.5 text-sm shadow-float not-focus:-translate-y-24"
      >
        {t("nav.skip")}
      </a>
      <Sidebar agents={agents} needCount={needCount} userName={userName} onPalette={togglePalette} />
      <main id="content" className="flex min-h-0 min-w-0 flex-1 flex-col">
        {demo && <p className="shrink-0 bg-warn-soft px-4 py-1.5 text-center text-xs text-warn">{t("demo")}</p>}
        {children}
      </main>
      <Tabs agents={agents} needCount={needCount} onPalette={togglePalette} />
      {view && <Palette view={view} onView={setView} />}
    </div>
  );
}
