import { ChevronLeft } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { cx } from "./cx";
import { Logo } from "./logo";

/** A reading column that scrolls with the document. */
export function Page({ children }: { children: ReactNode }): ReactNode {
  return <div className="gutter mx-auto flex w-full max-w-page flex-col gap-9 pt-7 pb-16 md:pt-16">{children}</div>;
}

/** Fills the shell and stays above the keyboard. One of its children should scroll. */
export function Pane({ children }: { children: ReactNode }): ReactNode {
  return (
    <div data-pane className="flex min-h-0 flex-1 flex-col">
      {children}
    </div>
  );
}

type Heading = { title: ReactNode; description?: ReactNode; actions?: ReactNode };

export function PageHeader({
  title,
  description,
  actions,
  back,
}: Heading & { back?: { href: string; label: string } }): ReactNode {
  return (
    <header>
      {back && (
        <Link
          href={back.href}
          className="-ms-1 -mt-4 flex min-h-11 w-fit items-center gap-0.5 rounded-control pe-2 text-sm text-muted hover:text-ink md:-mt-11"
        >
          <ChevronLeft className="size-4" />
          {back.label}
        </Link>
      )}
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <h1 className="min-w-0 text-[1.625rem]/9 font-semibold tracking-tight">{title}</h1>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {description && <div className="mt-1.5 text-sm text-muted">{description}</div>}
    </header>
  );
}

export function Section({
  title,
  description,
  actions,
  id,
  children,
}: Heading & { id?: string; children: ReactNode }): ReactNode {
  return (
    <section id={id} className="flex flex-col gap-4 has-[>ul]:gap-1.5">
      <div className="flex items-end justify-between gap-4 border-b pb-2">
        <div className="min-w-0">
          <h2 className="text-[0.9375rem] font-semibold">{title}</h2>
          {description && <p className="text-xs text-muted">{description}</p>}
        </div>
        {actions && <div className="flex shrink-0 items-center gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** A whole screen outside the shell, for one message or one form. A `long` one starts higher. */
export function Solo({
  title,
  description,
  long,
  children,
}: Omit<Heading, "actions"> & { long?: boolean; children: ReactNode }): ReactNode {
  return (
    <main
      className={cx(
        "mx-auto flex w-full max-w-104 flex-col px-6",
        long ? "gap-5 py-8 md:pt-[6dvh]" : "gap-7 pt-[max(3rem,14dvh)] pb-16",
      )}
    >
      <Logo className="size-11" />
      <header>
        <h1 className="text-[1.625rem]/9 font-semibold tracking-tight text-balance">{title}</h1>
        {description && <p className="mt-2 text-pretty text-muted">{description}</p>}
      </header>
      {children}
    </main>
  );
}
