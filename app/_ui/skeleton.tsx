import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { cx } from "./cx";
import { Page } from "./frame";

function Skeleton({ className }: { className: string }): ReactNode {
  return <div className={cx("rounded-md bg-fill motion-safe:animate-pulse", className)} />;
}

/** Stands in for a page. It fades in late, so that a quick load shows no flash. */
export function Loading(): ReactNode {
  const t = useTranslations("common");
  return (
    <Page>
      <div
        role="status"
        aria-label={t("loading")}
        className="flex animate-appear flex-col gap-7 [animation-delay:200ms]"
      >
        <Skeleton className="mb-3 h-8 w-36" />
        {["w-3/4", "w-1/2", "w-2/3"].map((width) => (
          <div key={width} className="flex flex-col gap-2.5">
            <Skeleton className={cx("h-4", width)} />
            <Skeleton className="h-3 w-28" />
          </div>
        ))}
      </div>
    </Page>
  );
}
