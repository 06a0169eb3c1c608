import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useState } from "react";
import { Field, Select } from "./field";

/** `zones` comes from the server, whose list may differ from the browser's. */
type Props = { zones: string[]; value: string; onChange(zone: string): void };

export function ZoneField({ zones, value, onChange }: Props): ReactNode {
  const t = useTranslations("common");
  const [deviceZone, setDeviceZone] = useState(value);

  useEffect(() => setDeviceZone(Intl.DateTimeFormat().resolvedOptions().timeZone), []);

  return (
    <Field label={t("timezone")} hint={deviceZone !== value && t("deviceZone", { zone: deviceZone })}>
      <Select value={value} onChange={({ target }) => onChange(target.value)}>
        {[...new Set([deviceZone, value, "UTC", ...zones])].sort().map((zone) => (
          <option key={zone}>{zone}</option>
        ))}
      </Select>
    </Field>
  );
}
