import Link from "next/link";
import type { ReactNode } from "react";
import { cx } from "./cx";

export function List({ children }: { children: ReactNode }): ReactNode {
  return <ul className="-mx-3 flex flex-col">{children}</ul>;
}

type Props = { title: ReactNode; href?: string; detail?: ReactNode; leading?: ReactNode; trailing?: ReactNode };

/** With `href` the whole row is one link; buttons in `trailing` stay their own targets. */
export function Row({ title, href, detail, leading, trailing }: Props): ReactNode {
  return (
    <li
      className={cx(
        "relative flex min-h-12 items-center gap-3 rounded-xl px-3 py-2.5",
        href && "transition-colors hover:bg-fill/60 active:bg-fill",
      )}
    >
      {leading && <div className="flex shrink-0 items-center text-muted">{leading}</div>}
      <div className="min-w-0 flex-1">
        <div className="line-clamp-2 leading-6 desk:text-[0.9375rem]">
          {href ? (
            <Link
              href={href}
              prefetch={false}
              className="outline-none after:absolute after:inset-0 after:rounded-xl after:outline-accent focus-visible:after:outline-2 focus-visible:after:outline-solid"
            >
              {title}
            </Link>
          ) : (
            title
          )}
        </div>
        {detail && <div className="mt-0.5 flex flex-wrap items-center gap-x-3 text-xs text-muted">{detail}</div>}
      </div>
      {trailing && (
        <div className="flex shrink-0 items-center gap-3 text-xs text-muted tabular-nums [&_a]:relative">
          {trailing}
        </div>
      )}
    </li>
  );
}
