import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "./cx";

const TONES = {
  info: { Icon: Info, surface: "bg-fill/60", mark: "text-muted" },
  success: { Icon: CircleCheck, surface: "bg-accent-soft", mark: "text-accent" },
  warn: { Icon: TriangleAlert, surface: "bg-warn-soft", mark: "text-warn" },
  danger: { Icon: CircleAlert, surface: "bg-danger-soft", mark: "text-danger" },
};

type Props = { tone?: keyof typeof TONES; action?: ReactNode; className?: string; children: ReactNode };

export function Notice({ tone = "info", action, className, children }: Props): ReactNode {
  const { Icon, surface, mark } = TONES[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={cx("flex flex-wrap items-center gap-x-4 gap-y-2 rounded-xl px-3.5 py-2.5 text-sm", surface, className)}
    >
      <div className="flex min-w-0 flex-1 basis-56 gap-2.5">
        <Icon className={cx("mt-0.75 size-4", mark)} />
        <div className="min-w-0">{children}</div>
      </div>
      {action}
    </div>
  );
}
