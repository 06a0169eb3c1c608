import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { EditorPage } from "../_editor/editor-page";

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations("rules"))("new") };
}

export default function NewRulePage(): ReactNode {
  return <EditorPage />;
}
