import { Archive, ArchiveRestore, Trash2, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "@/app/_ui/button";
import { Confirm } from "@/app/_ui/confirm";
import { Field, Input, Select } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { Modal } from "@/app/_ui/modal";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import { placeConversationAction } from "../../projects/actions";
import { changeConversationAction, deleteConversationAction } from "./conversation-actions";
import { forgetDrafts } from "./draft";
import { type Managed, pathOf, type Shelf } from "./shelf";

const LONGEST_TITLE = 60;

type Props = { conversation: Managed; shelf: Shelf; userId: string; onClose(): void };

/** Renames a conversation, moves it to a project, archives it or deletes it. The main one can only be emptied. */
export function Manage({ conversation, shelf: { current, projects }, userId, onClose }: Props): ReactNode {
  const { id, agentId, title, main, projectId, archived } = conversation;
  const t = useTranslations("conversations");
  const common = useTranslations("common");
  const router = useRouter();
  const rename = useAction(changeConversationAction);
  const place = useAction(placeConversationAction);
  const archive = useAction(changeConversationAction);
  const remove = useAction(deleteConversationAction);
  const [confirming, setConfirming] = useState(false);
  const heading = main ? t("main") : title || t("untitled");
  const problem = archive.error ?? remove.error;

  function finish(leaving: boolean): void {
    onClose();
    if (leaving && !main && id === current?.id) router.replace(pathOf({ agentId }));
    else router.refresh();
  }

  async function save(values: Record<string, string>): Promise<void> {
    const chosen = values.project === undefined ? projectId : values.project || null;
    if (values.title !== title && !(await rename.run({ id, title: values.title })).ok) return;
    if (chosen !== projectId && !(await place.run({ id, projectId: chosen })).ok) return;
    finish(false);
  }

  async function toggleArchived(): Promise<void> {
    if ((await archive.run({ id, archived: !archived })).ok) finish(!archived);
  }

  async function confirm(): Promise<void> {
    const result = await remove.run({ id });
    if (!result.ok && result.code !== "not_found") return;
    for (const each of [id, result.ok && result.value.sideId]) if (each) forgetDrafts({ userId, id: each });
    finish(true);
  }

  return (
    <Modal
      label={heading}
      onClose={onClose}
      className="mx-auto mt-[calc(var(--visible-top,0px)+max(3.5rem,env(safe-area-inset-top)))] max-h-[calc(var(--visible-height,100dvh)-4.5rem)] w-[calc(100%-1.5rem)] max-w-md rounded-2xl bg-canvas desk:mt-[12dvh] desk:max-h-[80dvh]"
    >
      <div className="flex flex-col gap-4 px-5 pt-2.5 pb-4">
        <div className="-me-3 flex items-center gap-2">
          <h2 className="min-w-0 flex-1 truncate font-semibold">{heading}</h2>
          <IconButton label={t("close")} onClick={onClose}>
            <X />
          </IconButton>
        </div>
        {main ? (
          <p className="-mt-2 text-sm text-muted">{t("aboutMain")}</p>
        ) : (
          <Form onSubmit={save} className="-mt-1 flex flex-col gap-4">
            <Field label={t("name")} error={rename.error}>
              <Input
                name="title"
                defaultValue={title}
                required={title !== ""}
                maxLength={LONGEST_TITLE}
                autoComplete="off"
              />
            </Field>
            {projects.length > 0 && (
              <Field label={t("project")} error={place.error}>
                <Select name="project" defaultValue={projectId ?? ""}>
                  <option value="">{t("noProject")}</option>
                  {projects.map((project) => (
                    <option key={project.id} value={project.id}>
                      {project.name}
                    </option>
                  ))}
                </Select>
              </Field>
            )}
            <Button type="submit" variant="primary" pending={rename.pending || place.pending} className="self-end">
              {common("save")}
            </Button>
          </Form>
        )}
        <div className="-mx-5 flex flex-wrap justify-between gap-1 border-t px-1.5 pt-3">
          {!main && (
            <Button variant="ghost" pending={archive.pending} onClick={toggleArchived}>
              {archived ? <ArchiveRestore /> : <Archive />}
              {t(archived ? "unarchive" : "archive")}
            </Button>
          )}
          <Button variant="danger" aria-expanded={confirming} onClick={() => setConfirming(!confirming)}>
            <Trash2 />
            {t(main ? "clear" : "delete")}
          </Button>
        </div>
        {confirming && (
          <Confirm
            label={t("deleteForGood")}
            pending={remove.pending}
            onConfirm={confirm}
            onCancel={() => setConfirming(false)}
          >
            {t(main ? "clearWarning" : "deleteWarning")}
          </Confirm>
        )}
        {problem && <Notice tone="danger">{problem}</Notice>}
      </div>
    </Modal>
  );
}
