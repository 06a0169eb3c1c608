import { isRefusal } from "@/lib/platform/errors";

export function refusalOf(attempt: () => unknown) {
  let result: unknown;
  try {
    result = attempt();
  } catch (error) {
    if (isRefusal(error) && error.code === "invalid_input") return error;
    throw error;
  }
  throw new Error(`Not refused: ${JSON.stringify(result)}`);
}
