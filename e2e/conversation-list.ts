import type { Page } from "@playwright/test";

/** The list of conversations: the column, or else the drawer, which this opens. */
export async function listOf(page: Page) {
  const list = page.getByRole("navigation", { name: /^(Conversations|对话列表)$/ });
  const opener = page.getByRole("button", { name: /^(Conversations|对话列表)/ });
  await list.or(opener).first().waitFor();
  if (!(await list.isVisible())) await opener.click();
  return list;
}
