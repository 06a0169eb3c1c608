"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Field, Select } from "@/app/_ui/field";
import { Fold } from "@/app/_ui/fold";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { SearchChange, SearchSettings, SearchTest } from "@/lib/features/web/search-settings";
import type { ServiceName } from "@/lib/features/web/services";
import { testSearchAction, updateSearchSettingsAction } from "../actions";
import { AddressField, KeyField, keyFate } from "../endpoint-fields";
import { SaveForm } from "../save-form";

type Typed = Partial<Record<ServiceName, { baseUrl?: string; apiKey?: string }>>;

export function SearchForm({ settings: { services, engine: stored } }: { settings: SearchSettings }): ReactNode {
  const t = useTranslations("settings");
  const probe = useAction(testSearchAction);
  const [engine, setEngine] = useState(stored);
  const [typed, setTyped] = useState<Typed>({});
  const [saves, setSaves] = useState(0);
  const [test, setTest] = useState<SearchTest | null>(null);
  const edits = useRef(0);
  const change: SearchChange = { engine, services: typed };
  const used: ServiceName[] = engine === "auto" ? ["duckduckgo", "bing"] : [engine];
  const service = engine === "auto" ? null : services[engine];
  const ownServer = service?.defaultBaseUrl === null;
  const addressOf = (name: ServiceName): string => typed[name]?.baseUrl ?? services[name].baseUrl ?? "";

  function type(name: ServiceName, fields: Typed[ServiceName]): void {
    setTyped({ ...typed, [name]: { ...typed[name], ...fields } });
  }

  function choose(value: string): void {
    setEngine(value as typeof engine);
    setTyped({});
  }

  function edited(): void {
    edits.current++;
    setTest(null);
  }

  function saved(): void {
    setTyped({});
    setSaves(saves + 1);
  }

  async function runTest(form: HTMLFormElement | null): Promise<void> {
    if (!form?.reportValidity()) return;
    const before = edits.current;
    setTest(null);
    const result = await probe.run(change);
    if (result.ok && edits.current === before) setTest(result.value);
  }

  const addresses = used.map((name) => (
    <AddressField
      key={name}
      label={t("search.addressOf", { service: services[name].label })}
      placeholder={services[name].defaultBaseUrl ?? "http://localhost:8080"}
      required={ownServer}
      value={addressOf(name)}
      onChange={(baseUrl) => type(name, { baseUrl })}
    />
  ));
  const testButton = (
    <Button pending={probe.pending} onClick={({ currentTarget }) => runTest(currentTarget.form)}>
      {t("test")}
    </Button>
  );
  const failure = test?.ok === false ? test.message : probe.error;

  return (
    <SaveForm save={() => updateSearchSettingsAction(change)} onSaved={saved} onEdit={edited} actions={testButton}>
      <Field label={t("search.engine")} hint={!service?.needsKey && t("search.keyless")}>
        <Select value={engine} onChange={({ target }) => choose(target.value)}>
          <option value="auto">{t("search.auto")}</option>
          {Object.entries(services).map(([name, { label }]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      {engine !== "auto" && service?.needsKey && (
        // A new field after each save, so that the key leaves the page.
        <KeyField
          key={`${engine} ${saves}`}
          needed
          stored={keyFate(service, addressOf(engine) || service.defaultBaseUrl)}
          onChange={(apiKey) => type(engine, { apiKey: apiKey.trim() || undefined })}
        />
      )}
      {ownServer ? (
        addresses
      ) : (
        <Fold summary={t("advanced")}>
          <div className="flex flex-col gap-5 pt-2">{addresses}</div>
        </Fold>
      )}
      {test?.ok && (
        <Notice tone="success">
          {t("search.found", { service: services[test.service].label, count: test.hits.length })}
        </Notice>
      )}
      {failure && <Notice tone="danger">{failure}</Notice>}
    </SaveForm>
  );
}
