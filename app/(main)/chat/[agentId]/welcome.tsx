import { Map as MapIcon, PenLine, Table2 } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";

const EXAMPLES = [
  { name: "research", Icon: Table2 },
  { name: "plan", Icon: MapIcon },
  { name: "write", Icon: PenLine },
] as const;

/** An example only fills the box: the person decides whether to spend anything on it. */
export function Welcome({ onPick }: { onPick(text: string): void }): ReactNode {
  const t = useTranslations("chat.empty");
  return (
    <div className="my-auto w-full max-w-md self-center pb-10">
      <h2 className="text-[1.625rem]/9 font-semibold tracking-tight text-balance">{t("title")}</h2>
      <p className="mt-2 text-pretty text-muted">{t("lead")}</p>
      <ul className="-mx-3 mt-7">
        {EXAMPLES.map(({ name, Icon }) => (
          <li key={name}>
            <button
              type="button"
              onClick={() => onPick(t(name))}
              className="flex min-h-12 w-full items-center gap-3 rounded-xl px-3 py-2 text-start text-[0.9375rem]/6 transition-colors hover:bg-fill"
            >
              <span className="grid size-8 shrink-0 place-items-center rounded-control bg-accent-soft text-accent">
                <Icon className="size-4" />
              </span>
              {t(name)}
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
