import { Archive, Ellipsis, Folder, MessageCircle, Search, X } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { addressOf } from "@/app/_ui/address";
import { Button, IconButton } from "@/app/_ui/button";
import { cx } from "@/app/_ui/cx";
import { type Managed, pathOf, type Shelf } from "./shelf";
import { StartButton } from "./start";
import { type Row, useRows } from "./use-rows";

type Props = {
  shelf: Shelf;
  className: string;
  onManage(conversation: Managed): void;
  /** For a drawer, which closes when a conversation is chosen. */
  onClose?(): void;
};

const LINE = "flex min-h-11 min-w-0 items-center gap-2 rounded-control px-2.5 text-sm desk:min-h-9";
const HEADING = "mt-3 flex min-h-8 items-center text-xs font-medium text-muted";

function Line({
  row,
  current,
  onManage,
  onClose,
}: Pick<Props, "onManage" | "onClose"> & { row: Row; current: boolean }): ReactNode {
  const t = useTranslations("conversations");
  const title = row.main ? t("main") : row.title || t("untitled");
  const unread = row.unread && !current;
  return (
    <li className={cx("group/row flex rounded-control transition-colors", current ? "bg-fill" : "hover:bg-fill/60")}>
      <Link
        href={pathOf(row)}
        prefetch={false}
        title={title}
        aria-current={current ? "page" : undefined}
        onClick={onClose}
        className={cx(LINE, "flex-1 -outline-offset-2", (current || unread) && "font-medium")}
      >
        {row.main && <MessageCircle className="size-4 text-muted" />}
        {row.archived && (
          <Archive role="img" aria-hidden={false} aria-label={t("archived")} className="size-3.5 text-muted" />
        )}
        <span className="truncate">{title}</span>
        {unread && (
          <span role="img" aria-label={t("unread")} className="ms-auto size-2 shrink-0 rounded-full bg-accent" />
        )}
      </Link>
      {row.id && (
        <IconButton
          label={t("manageOne", { title })}
          onClick={() => onManage(row)}
          className="desk:not-group-focus-within/row:not-group-hover/row:w-0 desk:not-group-focus-within/row:not-group-hover/row:opacity-0"
        >
          <Ellipsis />
        </IconButton>
      )}
    </li>
  );
}

/** An agent's web conversations: the main one, each project's, and the rest. */
export function Conversations({ shelf, className, onManage, onClose }: Props): ReactNode {
  const { agentId, current, projects, hasArchived } = shelf;
  const t = useTranslations("conversations");
  const [typed, setTyped] = useState("");
  const [wantsArchived, setWantsArchived] = useState(current?.archived ?? false);
  const [pages, setPages] = useState(1);
  const [q, archived] = [typed.trim(), wantsArchived && hasArchived];
  const { rows, more, failed, settled } = useRows(shelf, { q, archived, pages });

  const unlisted = { id: "", agentId, title: "", main: true, projectId: null, archived: false, unread: false };
  const others = rows.filter(({ main }) => !main);
  const groups = projects
    .map((project) => ({ project, own: others.filter(({ projectId }) => projectId === project.id) }))
    .filter(({ own }) => own.length > 0);
  const rest = others.filter((row) => !groups.some(({ own }) => own.includes(row)));

  const list = (shown: Row[]): ReactNode => (
    <ul className="flex flex-col gap-px">
      {shown.map((row) => (
        <Line
          key={row.id}
          {...{ row, onManage, onClose }}
          current={row.main ? (current?.main ?? true) : row.id === current?.id}
        />
      ))}
    </ul>
  );

  const projectsTitle = useTranslations("projects")("title");
  return (
    <nav aria-label={t("title")} className={cx("min-h-0 flex-col", className)}>
      <div className="flex h-14 shrink-0 items-center ps-4.5 pe-2">
        <h2 className="flex-1 truncate text-sm font-semibold">{archived && !q ? t("archived") : t("title")}</h2>
        <StartButton agentId={agentId} onOpened={onClose} />
        {onClose && (
          <IconButton label={t("close")} onClick={onClose}>
            <X />
          </IconButton>
        )}
      </div>
      <div className="relative mx-2 shrink-0">
        <Search className="pointer-events-none absolute inset-y-0 start-2.5 my-auto size-4 text-muted" />
        <input
          type="search"
          aria-label={t("find")}
          placeholder={t("find")}
          value={typed}
          maxLength={200}
          autoComplete="off"
          onChange={({ target }) => {
            setTyped(target.value);
            setPages(1);
          }}
          className="block min-h-11 w-full rounded-control bg-fill/70 ps-8.5 pe-2 focus-visible:-outline-offset-1 desk:min-h-9 desk:text-sm"
        />
      </div>
      <div
        aria-busy={!settled}
        className="flex min-h-0 flex-1 flex-col overflow-y-auto overscroll-contain p-2 *:shrink-0"
      >
        {!q && !archived && list([shelf.rows.find(({ main }) => main) ?? unlisted])}
        {groups.map(({ project, own }) => (
          <div key={project.id}>
            <div className={HEADING}>
              <h3 className="min-w-0 flex-1">
                <Link href={`/projects/${project.id}`} prefetch={false} className={cx(LINE, "text-xs! hover:text-ink")}>
                  <Folder className="size-3.5" />
                  <span className="truncate">{project.name}</span>
                </Link>
              </h3>
              <StartButton {...{ agentId, project }} onOpened={onClose} />
            </div>
            {list(own)}
          </div>
        ))}
        {rest.length > 0 && (groups.length > 0 || !(q || archived)) && (
          <h3 className={cx(HEADING, "px-2.5")}>{t("recent")}</h3>
        )}
        {rest.length > 0 && list(rest)}
        {more && (
          <Button variant="ghost" onClick={() => setPages(pages + 1)} className="mt-1">
            {t("more")}
          </Button>
        )}
        {settled && (failed || (q && others.length === 0)) && (
          <p role="status" className={cx("px-2.5 py-2 text-sm", failed ? "text-danger" : "text-muted")}>
            {t(failed ? "failed" : "noMatch")}
          </p>
        )}
        {q && (
          <Link
            href={addressOf("/search", { q, kind: "message" })}
            prefetch={false}
            className={cx(LINE, "mt-1 text-accent hover:bg-fill/60")}
          >
            <Search className="size-4" />
            {t("searchAll")}
          </Link>
        )}
      </div>
      {onClose && (
        <Link
          href="/projects"
          prefetch={false}
          className={cx(LINE, "mx-2 shrink-0 text-muted hover:bg-fill last:mb-2 md:hidden")}
        >
          <Folder className="size-4" />
          {projectsTitle}
        </Link>
      )}
      {hasArchived && (
        <button
          type="button"
          aria-pressed={archived}
          onClick={() => {
            setWantsArchived(!archived);
            setTyped("");
            setPages(1);
          }}
          className={cx(
            LINE,
            "m-2 shrink-0 text-muted transition-colors hover:bg-fill hover:text-ink aria-pressed:bg-fill aria-pressed:text-ink",
          )}
        >
          <Archive className="size-4" />
          {t("archived")}
          {archived && <X className="ms-auto size-4" />}
        </button>
      )}
    </nav>
  );
}
