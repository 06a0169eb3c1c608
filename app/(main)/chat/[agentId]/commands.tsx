import { useTranslations } from "next-intl";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { inSight } from "@/app/_ui/in-sight";

const NAMES = ["tasks", "needs", "remind", "stop", "new", "compact", "help"] as const;
/** Offered once a letter is typed. Every command must be in a list, or Enter would pick a template that begins like it. */
const RARER = ["todo", "done", "plan", "zone", "language", "login"] as const;

/** A command or a template. One that `takesMore` is only filled in, for the person to go on. */
export type Slash = { name: string; description: string; takesMore: boolean };

type Commands = {
  menu: ReactNode;
  /** Ties the text box to the menu, for screen readers. */
  aria: ComponentProps<"textarea">;
  /** True if the menu used the key. */
  takes(event: KeyboardEvent): boolean;
};

/** The slash commands that begin with what is typed. A Chinese keyboard gives "／" or "、" for the slash key. */
export function useCommands(
  text: string,
  templates: Slash[],
  on: { run(command: string): void; fill(text: string): void },
): Commands {
  const t = useTranslations("chat.commands");
  const id = useId();
  const [moved, setMoved] = useState({ text, by: 0, closed: false });
  if (moved.text !== text) setMoved({ text, by: 0, closed: false });
  const typed = /^[/、](\S*)$/.exec(text.normalize("NFKC").toLowerCase())?.[1];
  // A reminder is nothing without its time and words.
  const own = NAMES.map((name) => ({ name, description: t(name), takesMore: name === "remind" }));
  const rarer = (typed ? RARER : []).map((name) => ({ name, description: t(name), takesMore: name === "done" }));
  const offered = (typed === undefined || moved.closed ? [] : [...own, ...templates, ...rarer])
    .filter(({ name }) => name.startsWith(typed ?? ""))
    .sort((a, b) => Number(b.name === typed) - Number(a.name === typed));
  const active = offered.at(moved.by % offered.length);

  function pick({ name, takesMore }: Slash): void {
    if (takesMore) on.fill(`/${name} `);
    else on.run(`/${name}`);
  }

  function takes({ key, shiftKey }: KeyboardEvent): boolean {
    if (!active || shiftKey) return false;
    if (key === "Enter") pick(active);
    else if (key === "Tab") on.fill(`/${active.name} `);
    else if (key === "Escape") setMoved({ ...moved, closed: true });
    else if (key === "ArrowDown") setMoved({ ...moved, by: moved.by + 1 });
    else if (key === "ArrowUp") setMoved({ ...moved, by: moved.by - 1 });
    else return false;
    return true;
  }

  const menu = active && (
    <div
      id={id}
      role="listbox"
      aria-label={t("label")}
      className="absolute inset-x-0 bottom-full z-10 mb-2 grid max-h-[min(22rem,calc(var(--visible-height,100dvh)-13rem))] animate-appear scroll-py-1.5 grid-cols-[fit-content(50%)_minmax(0,1fr)] gap-x-3 overflow-y-auto overscroll-contain rounded-2xl bg-raised p-1.5 shadow-float"
    >
      {offered.map((each) => (
        <button
          key={each.name}
          ref={each === active ? inSight : null}
          id={`${id}-${each.name}`}
          type="button"
          role="option"
          tabIndex={each === active ? 0 : -1}
          aria-selected={each === active}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => pick(each)}
          className="col-span-2 grid min-h-11 grid-cols-subgrid items-center rounded-control px-3 text-start text-sm hover:bg-fill aria-selected:bg-fill desk:min-h-9"
        >
          <span className="truncate font-medium">/{each.name}</span>
          <span className="truncate text-muted">{each.description}</span>
        </button>
      ))}
    </div>
  );

  const aria = active ? { "aria-controls": id, "aria-activedescendant": `${id}-${active.name}` } : {};
  return { menu, aria, takes };
}
