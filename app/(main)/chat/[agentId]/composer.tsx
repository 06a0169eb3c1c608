import { ArrowUp, Paperclip, Reply, Square, X } from "lucide-react";
import { useTranslations } from "next-intl";
import { type KeyboardEvent, type ReactNode, type Ref, useImperativeHandle, useLayoutEffect, useRef } from "react";
import { IconButton } from "@/app/_ui/button";
import { composing } from "@/app/_ui/ime";
import { Notice } from "@/app/_ui/notice";
import { UploadChips, UploadInput, useUploads } from "@/app/_ui/uploads";
import { type Slash, useCommands } from "./commands";
import { BLANK, Draft, type Holder, useStored } from "./draft";
import { useStop, type Working } from "./use-stop";

/** Adds to what is being written, and never replaces it. */
export type ComposerHandle = { add(more: Partial<Draft>): void };

export function onTouchScreen(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}

function Replying({ quote, onCancel }: { quote: NonNullable<Draft["quote"]>; onCancel(): void }): ReactNode {
  const t = useTranslations("chat.composer");
  return (
    <div className="mb-1 flex animate-appear items-center gap-3.5 rounded-[1.375rem] bg-sunken ps-3.5 desk:gap-3 desk:rounded-[1.125rem] desk:ps-2.5">
      <Reply className="size-4 text-accent" />
      <p role="status" className="min-w-0 flex-1 py-1.5 text-xs">
        <span className="block truncate font-medium">
          {quote.task ? t("toTask", { task: quote.task }) : t("replying")}
        </span>
        <span className="block truncate text-muted">{quote.text}</span>
      </p>
      <IconButton label={t("cancelReply")} onClick={onCancel} className="desk:me-1">
        <X />
      </IconButton>
    </div>
  );
}

type Props = {
  agentId: string;
  holder: Holder;
  /** The most characters that a message may have. */
  longest: number;
  templates: Slash[];
  /** What Stop would stop. */
  working: Working | null;
  /** In a side chat, which does not take the focus when the page opens. */
  side?: boolean;
  /** Small controls for the row under the text. */
  tools?: ReactNode;
  onSend(draft: Draft): void;
  ref: Ref<ComposerHandle>;
};

export function Composer({ agentId, holder, longest, templates, working, side, tools, onSend, ref }: Props): ReactNode {
  const t = useTranslations("chat.composer");
  const workbench = useTranslations("workbench");
  const [draft, setDraft] = useStored("draft", holder, Draft, BLANK);
  const stop = useStop(working);
  const { text, files, quote } = draft;
  const area = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const change = (part: Partial<Draft>): void => setDraft((before) => ({ ...before, ...part }));
  const uploads = useUploads(agentId, files.length, (file) =>
    setDraft((before) => ({ ...before, files: [...before.files, file] })),
  );
  const commands = useCommands(text, templates, {
    run(command) {
      onSend({ ...BLANK, text: command });
      change({ text: "" });
    },
    fill: (filled) => change({ text: filled }),
  });
  const tooLong = text.length > longest;
  const problems = [tooLong && t("tooLong", { limit: longest }), ...uploads.problems, stop.error].filter(Boolean);
  const ready = (text.trim() !== "" || files.length > 0) && uploads.uploading.length === 0 && !tooLong;

  useImperativeHandle(ref, () => ({
    add(more) {
      setDraft((before) => ({
        text: [before.text, more.text].filter(Boolean).join("\n"),
        files: [...before.files, ...(more.files ?? [])],
        quote: more.quote ?? before.quote,
      }));
      area.current?.focus();
    },
  }));

  useLayoutEffect(() => {
    // On a slow connection people type before the script has arrived.
    const early = area.current?.value;
    if (early) setDraft((before) => ({ ...before, text: early }));
    if (!side && !onTouchScreen()) area.current?.focus();
  }, [setDraft, side]);

  useLayoutEffect(() => {
    const box = area.current;
    if (!box || CSS.supports("field-sizing", "content")) return;
    box.style.height = "";
    if (text) box.style.height = `${box.scrollHeight}px`;
  }, [text]);

  function submit(): void {
    if (!ready) return;
    onSend({ ...draft, text: text.trim() });
    setDraft(BLANK);
    uploads.forgetProblems();
  }

  function pressed(event: KeyboardEvent): void {
    if (composing(event.nativeEvent)) return;
    const sends = event.key === "Enter" && !event.shiftKey && (event.metaKey || event.ctrlKey || !onTouchScreen());
    // An Esc that is used here must not also fold the side chat.
    if (commands.takes(event)) event.preventDefault();
    else if (event.key === "Escape" && quote) {
      event.preventDefault();
      change({ quote: null });
    } else if (sends) {
      event.preventDefault();
      submit();
    }
  }

  return (
    <div className="relative">
      {commands.menu}
      {problems.length > 0 && (
        <Notice tone="danger" className="mb-2">
          {problems.join(" ")}
        </Notice>
      )}
      <div className="rounded-[1.625rem] bg-raised p-1 shadow-float outline-edge has-[textarea:focus]:outline-1 desk:p-2">
        {quote && <Replying quote={quote} onCancel={() => change({ quote: null })} />}
        <UploadChips
          files={files}
          uploads={uploads}
          onChange={(kept) => change({ files: kept })}
          className="flex max-h-36 flex-wrap gap-2 overflow-y-auto p-2 desk:p-1 desk:pb-2"
        />
        <textarea
          ref={area}
          rows={1}
          aria-label={t("label")}
          placeholder={working?.runId ? workbench("adding") : side ? workbench("side.placeholder") : t("placeholder")}
          value={text}
          onChange={({ target }) => change({ text: target.value })}
          onKeyDown={pressed}
          {...commands.aria}
          className="field-sizing-content block max-h-40 min-h-11 w-full resize-none px-3.5 pt-2.5 outline-none desk:max-h-64 desk:min-h-0 desk:px-2.5 desk:py-1.25"
        />
        <div className="flex items-center gap-1">
          <IconButton label={t("attach")} data-command="attach" onClick={() => picker.current?.click()}>
            <Paperclip />
          </IconButton>
          <UploadInput ref={picker} uploads={uploads} />
          <div className="flex min-w-0 flex-1 items-center gap-1">{tools}</div>
          {/* Beside Send and never in its place, where a double click would stop what it had begun. */}
          {working && (
            <IconButton
              variant="secondary"
              label={workbench("stop")}
              data-command="stop"
              pending={stop.pending}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => {
                if (!onTouchScreen()) area.current?.focus();
                stop.press();
              }}
              className="animate-appear"
            >
              <Square className="scale-75 fill-current" />
            </IconButton>
          )}
          {/* The button takes no focus, so that a phone's keyboard stays up. */}
          <IconButton
            variant="primary"
            label={t("send")}
            disabled={!ready}
            onMouseDown={(event) => event.preventDefault()}
            onClick={submit}
          >
            <ArrowUp />
          </IconButton>
        </div>
      </div>
    </div>
  );
}
