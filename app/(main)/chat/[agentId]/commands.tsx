import { useTranslations } from "next-intl";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from "react";

const NAMES = ["tasks", "needs", "remind", "stop", "new", "help"] as const;

type Commands = {
  menu: ReactNode;
  /** Ties the text box to the menu, for screen readers. */
  aria: ComponentProps<"textarea">;
  /** True if the menu used the key. */
  takes(event: KeyboardEvent): boolean;
};

/** The slash commands that begin with what is typed. A Chinese keyboard gives "／" or "、" for the slash key. */
export function useCommands(text: string, on: { run(command: string): void; fill(text: string): void }): Commands {
  const t = useTranslations("chat.commands");
  const id = useId();
  const [moved, setMoved] = useState({ text, by: 0, closed: false });
  if (moved.text !== text) setMoved({ text, by: 0, closed: false });
  const typed = /^[/、]([a-z]*)$/.exec(text.normalize("NFKC").toLowerCase())?.[1];
  const names = typed === undefined || moved.closed ? [] : NAMES.filter((name) => name.startsWith(typed));
  const active = names.at(moved.by % names.length);

  function pick(name: (typeof NAMES)[number]): void {
    // A reminder is nothing without its time and words.
    if (name === "remind") on.fill(`/${name} `);
    else on.run(`/${name}`);
  }

  function takes({ key, shiftKey }: KeyboardEvent): boolean {
    if (!active || shiftKey) return false;
    if (key === "Enter") pick(active);
    else if (key === "Tab") on.fill(`/${active} `);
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
      className="absolute inset-x-0 bottom-full z-10 mb-2 flex animate-appear flex-col rounded-2xl bg-raised p-1.5 shadow-float"
    >
      {names.map((name) => (
        <button
          key={name}
          id={`${id}-${name}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={name === active}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => pick(name)}
          className="flex min-h-11 items-center gap-3 rounded-control px-3 text-start text-sm hover:bg-fill aria-selected:bg-fill desk:min-h-9"
        >
          <span className="w-16 shrink-0 font-medium">/{name}</span>
          <span className="truncate text-muted">{t(name)}</span>
        </button>
      ))}
    </div>
  );

  return { menu, aria: active ? { "aria-controls": id, "aria-activedescendant": `${id}-${active}` } : {}, takes };
}
