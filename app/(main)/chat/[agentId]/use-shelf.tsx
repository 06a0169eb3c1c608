import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Modal } from "@/app/_ui/modal";
import { Conversations } from "./conversations";
import { Manage } from "./manage";
import { hasList, type Managed, type Shelf } from "./shelf";

/** A column needs a wide window, and beside an open side chat a wider one. The row that holds it is `group/chat`. */
const COLUMN = "hidden w-60 shrink-0 border-e xl:flex xl:max-2xl:group-has-[[data-side][open]]/chat:hidden";

type Parts = { list: ReactNode; header: { shelf: Shelf; onList(): void; onManage?(): void } };

/** The list of conversations, as a column or a drawer, and what the header needs to open it. */
export function useShelf(shelf: Shelf, userId: string): Parts {
  const t = useTranslations("conversations");
  const [drawn, setDrawn] = useState(false);
  const [managed, setManaged] = useState<Managed | null>(null);
  const { current } = shelf;
  const close = (): void => setDrawn(false);
  return {
    header: { shelf, onList: () => setDrawn(true), onManage: current ? () => setManaged(current) : undefined },
    list: (
      <>
        {hasList(shelf) && <Conversations shelf={shelf} className={COLUMN} onManage={setManaged} />}
        {drawn && (
          <Modal
            label={t("title")}
            onClose={close}
            className="mt-[var(--visible-top,0px)] h-[var(--visible-height,100dvh)] max-h-none w-80 max-w-[85vw] bg-canvas ps-[env(safe-area-inset-left)] pt-[env(safe-area-inset-top)] pb-[env(safe-area-inset-bottom)]"
          >
            <Conversations shelf={shelf} className="flex h-full" onManage={setManaged} onClose={close} />
          </Modal>
        )}
        {managed && <Manage conversation={managed} {...{ shelf, userId }} onClose={() => setManaged(null)} />}
      </>
    ),
  };
}
