"use server";

import { type ActionResult, act } from "@/app/_server/action";
import { listPlaces, type Places } from "./places";

export async function listPlacesAction(input: { q?: string }): Promise<ActionResult<Places>> {
  return act(listPlaces, input);
}
