import { Search, X } from "lucide-react";
import { useTranslations } from "next-intl";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { IconButton } from "@/app/_ui/button";
import { composing } from "@/app/_ui/ime";
import { Modal } from "@/app/_ui/modal";

export type View = "places" | "keys";

const loadViews = () => Promise.all([import("./results"), import("./keys")]);

/** Only this frame comes with every page, so that what is typed while the rest loads lands here and not in a message. */
export function Palette({ view, onView }: { view: View; onView(view: View | null): void }): ReactNode {
  const t = useTranslations();
  const id = useId();
  const [views, setViews] = useState<Awaited<ReturnType<typeof loadViews>> | "failed" | null>(null);
  const [{ query, moved, entered }, setAsked] = useState({ query: "", moved: 0, entered: false });
  const [results, keys] = Array.isArray(views) ? views : [];
  const close = (): void => onView(null);
  const activeId = `${id}-${query.length}-${moved}`;
  const title = t(view === "keys" ? "workbench.palette.commands.keys" : "workbench.palette.title");

  useEffect(() => {
    loadViews().then(setViews, () => setViews("failed"));
  }, []);

  function pressed(event: KeyboardEvent): void {
    if (composing(event.nativeEvent)) return;
    if (event.key === "Enter") setAsked({ query, moved, entered: true });
    else if (event.key === "ArrowDown") setAsked({ query, moved: moved + 1, entered: false });
    else if (event.key === "ArrowUp") setAsked({ query, moved: moved - 1, entered: false });
    else return;
    event.preventDefault();
  }

  return (
    <Modal
      label={title}
      onClose={close}
      className="mx-auto mt-[calc(var(--visible-top,0px)+max(0.75rem,env(safe-area-inset-top)))] max-h-[min(32rem,calc(var(--visible-height,100dvh)-5rem))] w-[calc(100%-1.5rem)] max-w-xl flex-col overflow-hidden rounded-2xl bg-raised open:flex desk:mt-[12dvh] desk:max-h-[min(32rem,76dvh)]"
    >
      <div className="flex shrink-0 items-center gap-3 border-b py-1 ps-4 pe-1 desk:py-1.5 desk:pe-1.5">
        {view === "keys" ? (
          <h2 className="flex-1 font-semibold">{title}</h2>
        ) : (
          <>
            <Search className="size-4 text-muted" />
            <input
              role="combobox"
              aria-label={t("workbench.palette.placeholder")}
              aria-expanded={Boolean(results)}
              aria-controls={results && id}
              aria-activedescendant={results && activeId}
              placeholder={t("workbench.palette.placeholder")}
              autoComplete="off"
              autoCapitalize="off"
              spellCheck={false}
              enterKeyHint="go"
              maxLength={200}
              value={query}
              onChange={({ target }) => setAsked({ query: target.value, moved: 0, entered: false })}
              onKeyDown={pressed}
              className="min-w-0 flex-1 self-stretch outline-none"
            />
          </>
        )}
        <IconButton label={t("workbench.palette.close")} onClick={close}>
          <X />
        </IconButton>
      </div>
      {!results && (
        <p role="status" className="p-4 text-sm/6 text-muted">
          {t(views ? "common.unreachable" : "workbench.palette.loading")}
        </p>
      )}
      {view === "keys" && keys && <keys.Keys />}
      {view === "places" && results && (
        <results.Results
          {...{ id, activeId, query, moved, entered }}
          onTaken={() => setAsked({ query, moved, entered: false })}
          onKeys={() => onView("keys")}
          onClose={close}
        />
      )}
    </Modal>
  );
}
