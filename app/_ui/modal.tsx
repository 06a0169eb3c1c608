import { type ReactNode, useLayoutEffect, useRef } from "react";
import { cx } from "./cx";
import { composing } from "./ime";

type Props = { label: string; className: string; onClose(): void; children: ReactNode };

/** Open for as long as it is in the page. Esc and a press outside it ask to close it. */
export function Modal({ label, className, onClose, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const pressedOutside = useRef(false);
  useLayoutEffect(() => {
    const box = dialog.current;
    box?.showModal();
    // Closing, unlike removing, gives the focus back.
    return () => box?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={label}
      onClose={({ target, currentTarget }) => target === currentTarget && !currentTarget.open && onClose()}
      onMouseDown={({ target, currentTarget }) => {
        pressedOutside.current = target === currentTarget;
      }}
      // Not at the press, or the rest of a tap could reach what lies under it.
      onClick={({ target, currentTarget }) => target === currentTarget && pressedOutside.current && onClose()}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || event.defaultPrevented) return;
        event.preventDefault();
        if (!composing(event.nativeEvent)) onClose();
      }}
      className={cx("animate-appear text-ink shadow-float backdrop:bg-[rgb(0_0_0/0.35)]", className)}
    >
      {children}
    </dialog>
  );
}
