import { z } from "zod";
import { defineSetting } from "@/lib/core/accounts/setting";
import type { Scope } from "@/lib/platform/ctx";
import { isRefusal } from "@/lib/platform/errors";
import { type Command, command, NoInput, type Procedure, procedure } from "@/lib/platform/operation";
import { baseUrlOf, Engine, type Found, SearchSetup, searchWeb } from "./search";
import { SERVICE_NAMES, SERVICES, type ServiceName } from "./services";

type ServiceView = {
  label: string;
  baseUrl: string | null;
  defaultBaseUrl: string | null;
  needsKey: boolean;
  hasKey: boolean;
};
export type SearchSettings = { engine: SearchSetup["engine"]; services: Record<ServiceName, ServiceView> };
export type SearchTest = ({ ok: true } & Found) | { ok: false; message: string };

/** People paste the whole endpoint as often as its base. */
const ENDPOINT_PATH = /(\/(res\/v1\/web\/search|v1\/web-search|search|html))?\/?$/;

const BaseUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .max(2_000)
  .transform((text) => new URL(text))
  .refine((url) => !url.username && !url.password, "may not hold a user name or password")
  .transform((url) => url.origin + url.pathname.replace(ENDPOINT_PATH, ""));
const ApiKey = z.string().regex(/^[!-~]{1,500}$/);

/** Absent keeps what is stored; null or blank clears it. */
function clearable<T>(schema: z.ZodType<T, string>): z.ZodType<T | null | undefined> {
  const blankIsNull = z.string().transform((text) => text.trim() || null);
  return blankIsNull.pipe(schema.nullable()).nullish();
}

const ServiceChange = z.object({ baseUrl: clearable(BaseUrl).optional(), apiKey: clearable(ApiKey).optional() });
const Change = z.object({
  engine: Engine.optional(),
  services: z.partialRecord(z.enum(SERVICE_NAMES), ServiceChange).optional(),
});
export type SearchChange = z.infer<typeof Change>;

const setting = defineSetting<SearchSetup>("search", SearchSetup, { engine: "auto", services: {} });

export function readSearchSetup(scope: Scope, userId: string): Promise<SearchSetup> {
  return setting.read(scope, userId);
}

/** A stored key never follows a service to another address. */
async function changed(scope: Scope, userId: string, change: SearchChange): Promise<SearchSetup> {
  const stored = await readSearchSetup(scope, userId);
  const services = { ...stored.services };
  for (const name of SERVICE_NAMES) {
    const { baseUrl: given = baseUrlOf(stored, name), apiKey } = change.services?.[name] ?? {};
    const baseUrl = given ?? SERVICES[name].baseUrl;
    const kept = baseUrl === baseUrlOf(stored, name) ? (services[name]?.sealedKey ?? null) : null;
    services[name] = {
      // The default is not stored, so that it can change with a release.
      baseUrl: baseUrl === SERVICES[name].baseUrl ? null : baseUrl,
      sealedKey: apiKey === undefined ? kept : apiKey && scope.secrets.seal(apiKey),
    };
  }
  return { engine: change.engine ?? stored.engine, services };
}

function view(setup: SearchSetup): SearchSettings {
  const services = SERVICE_NAMES.map((name) => {
    const { label, needsKey, baseUrl: defaultBaseUrl } = SERVICES[name];
    const hasKey = Boolean(setup.services[name]?.sealedKey);
    return [name, { label, baseUrl: baseUrlOf(setup, name), defaultBaseUrl, needsKey, hasKey }];
  });
  return { engine: setup.engine, services: Object.fromEntries(services) };
}

export const getSearchSettings: Procedure<object, SearchSettings> = procedure(NoInput, async (ctx, user) =>
  view(await readSearchSetup(ctx, user.id)),
);

export const updateSearchSettings: Command<SearchChange, SearchSettings> = command(Change, async (tx, user, change) => {
  const setup = await changed(tx, user.id, change);
  await setting.write(tx, user.id, setup);
  return view(setup);
});

/** Searches as if the change were saved, and saves nothing. */
export const testSearch: Procedure<SearchChange, SearchTest> = procedure(Change, async (ctx, user, change) => {
  try {
    const setup = await changed(ctx, user.id, change);
    return { ok: true, ...(await searchWeb({ ctx, user, setup, query: "weather" })) };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { ok: false, message: error.words[user.locale] };
  }
});
