import { useTranslations } from "next-intl";
import type { ComponentProps, ReactNode } from "react";
import { NumberField } from "@/app/_ui/number-field";

type Props = Pick<ComponentProps<typeof NumberField>, "name" | "defaultValue" | "value" | "onChange">;

export function ContextField(props: Props): ReactNode {
  const t = useTranslations("settings");
  const texts = { label: t("context"), hint: t("contextHint"), placeholder: t("automatic") };
  return <NumberField {...props} {...texts} min={2_000} max={20_000_000} />;
}
