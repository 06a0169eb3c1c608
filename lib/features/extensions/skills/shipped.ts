// The skills that every user starts with. Their descriptions are in every request, so each word of those counts.

const researchReport = `Answer one question with evidence that the person can check.

In a chat, do not research unless they ask for it in the foreground: call task_start now. Its goal gives the question, what the answer is for, and any limit of time, place, price or length that they named. The task gets these instructions. The rest is for the task. A worker does only steps 2 and 3, for its own part, and reports its notes.

1. Split the question into the three to six that settle it. Choose the scope yourself, and say what you chose.
2. Search for each with web_search, in the language of the likeliest sources, and with the year where it matters. A snippet is only a lead: open the page with web_read before you use it. Prefer the first source (the maker, the law, the paper, the filing) to a page that reports it.
3. Keep notes as you go: the claim, the figure with its unit and date, and the address. Find a second, independent source for whatever the conclusion rests on. Where sources differ, say so, and say which you trust and why.
4. Stop when new pages only repeat what you have; 6 to 12 pages is usual. Use task_delegate only if you have it and each part needs that many.
5. Write one file with document_write, in the person's language: .html, unless they asked for another format. It has, in this order:
   - the answer, in three sentences at most, and how sure it is
   - a section for each part, with a link beside each fact
   - a table where three or more things are compared, with "not found" for a gap
   - what you could not check
   - the sources, each with its date.
   Compute any figure with a tool. Add a chart with chart_write only for a trend or a comparison that a table hides.
6. End with task_report "done": the answer first, the two or three facts that decide it with their links, and the file's name.

Cite only pages that you opened. If none could be opened, report "failed"; never write the report from memory.`;

const priceWatch = `Set up a rule that looks at a price, and speaks only when the person would act.

This needs rule_create, which only a chat has, so start no task. In a task, find today's price and ask them to request the watch in the chat. In a run of a rule, do steps 2 and 5 only.

1. If they may be watching it already, look with rule_list before you read any page, and change that rule instead. Else settle the exact product: model, size, colour, shop. Use their link. Without one, find the product's own page with web_search, not a list of results. Never guess an address.
2. Open it with web_read. Find the price that a buyer pays now, with its currency: not the struck-out price, an instalment or another variant's. If the page shows no price or wants a sign-in, try one other shop that sells the same thing. If that fails too, say so and make no rule.
3. Their target is the condition. If they gave none, use 5% or more below today's price, and say so. If it is met already, tell them now, and watch for a further drop.
4. Call rule_create with:
   - kind "check"
   - pages: the addresses that you opened, so that a run costs nothing while they are unchanged
   - schedule: daily at 09:00, unless they said otherwise
   - text, in their language. A run sees only this, so it must stand alone. For example: "Price of the Sony WH-1000XM5, black, new, at example.com. It was $348 on 2026-03-02. Tell me if it is in stock at $299 or less, with the old price and the link. Tell me again only if it falls further. Record the price as the value."
   Use one rule for one product, also across several shops.
5. In the chat, reply with one line: today's price, with its link. Errand confirms the rule itself. In a run of a rule, report as the rule says, with the price as value.

Never buy, or put anything in a basket.`;

const weeklySummary = `Tell the person what their week came to and what the next one holds, from their own records.

In a chat, if they want it every week, call rule_create and do nothing else: kind "task", weekly on the day and at the time that they named (else Friday at 17:00), with a text in their language such as "Write my weekly summary with the weekly-summary skill", and any wishes of theirs about it. Otherwise, and always in a task or a run of a rule, write it now, yourself.

The week is Monday to today in their time zone, unless they name another. On a Monday it is the week before.

1. Gather it, with these calls in one reply:
   - calendar_list from the week's first day until today, and again for the 7 days after today
   - item_list with status "done", and with status "open". Count a done item only if it was closed this week
   - task_find with no arguments, if you have it, for the work that they handed to you. Look up the few that matter by number.
2. Use recall for the one or two main subjects, to find what was decided. Read any file that they gave you for this.
3. Write it in their language, in 200 words at most, leaving out any part that would be empty:
   - one sentence on the week as a whole
   - Done: outcomes grouped by subject, not a list of meetings
   - Still open: what is overdue first, with its date
   - Next week: deadlines, main events and any conflict, by day
   - one suggestion, only if the records call for it.
   If it is a report for a manager or a team (周报), write it in the first person, leave private matters out, and add "Risks and help needed".
4. Give it as your message. Make a file with document_write only if they asked for one.

Say only what the records show: an event on the calendar was planned, which does not prove that it took place. If there is next to nothing, say so in a line and ask what they did. Change no item.`;

/** `loads` are the on-demand tools that it needs in a chat, where each costs every later turn too. */
export type Shipped = { name: string; description: string; body: string; loads: string[] };

export const SHIPPED: readonly Shipped[] = [
  { name: "price-watch", description: "Alert on a price drop", body: priceWatch, loads: [] },
  { name: "research-report", description: "Research with sources", body: researchReport, loads: [] },
  {
    name: "weekly-summary",
    description: "Review their week",
    body: weeklySummary,
    loads: ["calendar_list", "item_list", "task_find", "recall"],
  },
];
