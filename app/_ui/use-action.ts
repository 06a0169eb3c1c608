import { unstable_rethrow } from "next/navigation";
import { useTranslations } from "next-intl";
import { useState } from "react";

const LARGEST_BODY = 1024 * 1024;

export type Result<Value> = { ok: true; value: Value } | { ok: false; code: string; message: string };

type Action<Input, Value> = {
  run(input: Input): Promise<Result<Value>>;
  pending: boolean;
  error: string | null;
};

/** Calls a server action. A lost connection is a result like any refusal, so the page and its draft stay. */
export function useAction<Input, Value>(action: (input: Input) => Promise<Result<Value>>): Action<Input, Value> {
  const t = useTranslations("common");
  const [inFlight, setInFlight] = useState(0);
  const [error, setError] = useState<string | null>(null);

  async function run(input: Input): Promise<Result<Value>> {
    setInFlight((count) => count + 1);
    setError(null);
    const result = await action(input)
      .catch((cause: unknown): Result<Value> => {
        unstable_rethrow(cause);
        // The server refuses such a body before the action can say why.
        if (new Blob([JSON.stringify(input) ?? ""]).size > LARGEST_BODY)
          return { ok: false, code: "too_large", message: t("tooLarge") };
        return { ok: false, code: "unreachable", message: t("unreachable") };
      })
      .finally(() => setInFlight((count) => count - 1));
    if (!result.ok) setError(result.message);
    return result;
  }

  return { run, pending: inFlight > 0, error };
}
