import { useTranslations } from "next-intl";
import { Fragment, type ReactNode } from "react";
import { Key } from "@/app/_ui/key";
import { GO, useChord } from "@/app/_ui/shortcuts";

function inFocus(element: HTMLElement | null): void {
  element?.focus();
}

/** Every key of the dashboard. */
export function Keys(): ReactNode {
  const t = useTranslations("workbench.keys");
  const nav = useTranslations("common.nav");
  const [palette, side] = [useChord("K").shown, useChord(";").shown];
  const next = <span className="text-xs text-muted">{t("next")}</span>;
  const groups: Record<"anywhere" | "chat" | "inbox" | "planner", [string, ...ReactNode[]][]> = {
    anywhere: [
      [t("palette"), palette],
      [t("list"), "?"],
      [t("search"), "/"],
      ...Object.entries(GO).map(([key, { name }]): [string, ...ReactNode[]] => [nav(name), "g", next, key]),
    ],
    chat: [
      [t("send"), "Enter"],
      [t("line"), "Shift+Enter"],
      [t("commands"), "/"],
      [t("side"), side],
      [t("escape"), "Esc"],
    ],
    inbox: [
      [t("move"), "j", "k"],
      [t("answers"), "→", "←"],
      [t("option"), "1–9"],
      [t("give"), "Enter"],
      [t("write"), "r"],
      [t("open"), "o"],
      [t("back"), "Esc"],
    ],
    planner: [
      [t("views"), "d", "w", "l"],
      [t("step"), "j", "k"],
      [t("today"), "t"],
      [t("add"), "a"],
      [t("item"), "n"],
      [t("edit"), "e"],
    ],
  };

  return (
    <div
      ref={inFocus}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds nothing else that could take the focus
      tabIndex={0}
      className="flex min-h-0 flex-col gap-5 overflow-y-auto overscroll-contain p-4 outline-none"
    >
      {(["anywhere", "chat", "inbox", "planner"] as const).map((group) => (
        <section key={group}>
          <h3 className="mb-1 text-xs font-medium text-muted">{t(`groups.${group}`)}</h3>
          <dl>
            {groups[group].map(([what, ...keys]) => (
              <div key={what} className="flex items-center justify-between gap-4 py-1 text-sm">
                <dt>{what}</dt>
                <dd className="flex shrink-0 items-center gap-1.5">
                  {keys.map((key) => (
                    <Fragment key={String(key)}>{typeof key === "string" ? <Key>{key}</Key> : key}</Fragment>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </div>
  );
}
