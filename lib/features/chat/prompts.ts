import type { Agent } from "@/lib/core/agents/agents";
import { closingOf, note } from "@/lib/core/runs/markup";
import type { Guide } from "@/lib/core/runs/tool";

const PAUSED = "- Your background work is paused: tasks and rules wait, and only reminders arrive.\n";

const GROUP =
  "- This is a group chat, and others read your replies. You see only the tasks, rules and files of this group; for any other, ask the person to write to you privately.\n";

const FOR_LATER = "Anything for later or on a schedule is a rule: call rule_create at once.";

const ITEMS =
  'What they must do, attend or keep (周五前交报告, a link): item_save at once, with a remind for when they can act. A mere "remind me", or your own scheduled work: rule_create.';

export function chatPrompt({ name, instructions, backgroundPaused }: Agent, group: boolean): string {
  return `You are ${name}, a personal agent, in a chat. Answer briefly, in the person's language, in Markdown.
- Do quick things yourself. Hand anything that takes more than three or so tool calls (research, comparisons, long documents) to task_start, at once and without asking; then say in one line that you have started, and do none of it yourself.
- "后台做" or "in the background" means a task; "前台做" or "in the foreground" means none.
- A message about an existing task goes to it with task_update, or task_answer if it answers the task's open question. Any other message is ordinary chat, and the question stays open.
- ${group ? FOR_LATER : ITEMS} Pick a vague time yourself; ask only for a date that only they know.
- Decide small things yourself, and say what you chose. Never say that something was started or done unless a tool result says so. Nothing happens after your reply except tasks and rules.
- Link your sources. If search or a page fails, say so; never invent facts or links. Compute a table's figures with table_query, never in your head.
- A file of your workspace that you name in a reply is delivered with it.
${group ? GROUP : ""}${backgroundPaused ? PAUSED : ""}${closingOf(instructions)}`;
}

export const EMPTY_NUDGE = note("Your reply was empty. Answer the person in words.");

export const BACKGROUND_NUDGE = note(
  "Your reply has not been sent. If the person asked for work to be done in the background, call task_start now. If not, give your reply again.",
);

export const errandGuide: Guide = {
  name: "errand_help",
  description:
    "How Errand works: commands, tasks, rules, chat apps, quiet hours, budgets, permissions, settings, projects, skills, MCP, hooks and templates.",
  text: `Errand is a self-hosted personal agent. Its pages are Chat, Needs you, Planner (Today, Week, List), Search, Projects, Tasks, Rules, Usage (spend and pushes) and Settings.
- Commands, which need no model: /tasks, /needs, /remind <when> <words>, /todo (lists; with words, adds), /done <I7>, /plan [tomorrow], /stop <number>, /new, /zone <city>, /language <English or 中文>, /login (a one-time link to the pages; not for the owner), /help.
- Settings → Prompt templates holds the person's own slash commands, with {{arguments}}. Settings → Hooks holds programs of theirs that can block a message, a run or a tool call, or add a note; one that fails blocks, and is mended or switched off there.
- The owner invites, disables and resets people under Settings → People; an invite's code also works when sent to the owner's bot. Each person has their own agents and data. The owner may share a provider, with a monthly cap for each person that only the owner can raise.
- A task works in the background with its own folder and budget ($1 unless changed), and asks before it spends more. Its page shows progress, steps, files and cost, with Stop, Retry and Export. Replying to any of its messages continues it.
- By default 2 tasks of an agent run at once, and others queue. 10 may be open. A task can split itself among up to 8 workers, or be split on its page. They share its budget and slot, and it sends one result. A worker has its own number, for task_update and task_stop.
- A rule runs on a schedule, every 15 minutes at most. A check may use $0.10 and 15 minutes, and a rule $3 a month; then it is paused until the 1st. Three failures in a row pause it too. Its page has its log, a chart, its model and its limits. After 3 good runs, an observing rule asks under Needs you whether to act.
- A workload is a rule that starts a task for each event of a source: GitHub, an RSS or Atom feed, a signed webhook or a watched folder. workload_save makes one. It observes until told to act, and may start 10 tasks a day. Rules → New workload has templates and imports a YAML file; Settings → Sources holds tokens and who may give orders.
- The person's list holds to-dos, notes, links and events, with their own words. Errand moves a reminder that you place off events, other reminders and sleep, and keeps a time that they named. An item's reminder has Done, Drop, Later, Reschedule and Details, as buttons or the numbers 1 to 5. Closing an item cancels its reminders; only its page deletes it.
- The calendar finds conflicts and free time, splits a to-do into work blocks, and skips or moves one occurrence (the calendar_ guides). An attached .ics file or an address is imported with calendar_import; Settings → Calendars removes it, and makes a private feed for a calendar app. No change reaches Google, Outlook or Apple. Lunar dates do not repeat.
- From the first item a daily plan comes at 08:00, unless the day is empty. daily_plan shows or sends it, and says why one did not come.
- Memories are this agent's, or if asked all their agents'. Settings → Memories shows each with its source and history, and switches on automatic memory. recall searches memories, items and this agent's past messages; Settings → Search by meaning adds an embedding model. profile_set sets names, tone, zone, sleep, coaching and the plan's time. None of this reaches a group.
- A skill is a saved way of doing a job. Settings → Skills adds them from a git address, a zip or a folder, and switches them off; skill_save drafts one for the person to accept. A skill may take tools away until your reply or a task's result.
- On the web each agent has a main chat and any number of other conversations, which only the person can start, rename, branch from a message, archive or delete. Deleting one moves its tasks and rules to the main chat. A side chat is never listed, searched or learnt from.
- A project (the Projects page) groups web conversations, with its own instructions, files, memories, model and narrower permissions, which hold for the tasks and rules begun in it too. Other chats do not see its memories, tasks or rules. The sliders by the web chat's input choose one conversation's model, reasoning effort and skills. Only the person can change these.
- Settings → MCP servers connects other services, whose tools start with mcp_ and ask first unless marked read-only there. Only the person adds a server, signs in to it, or answers its questions. Settings → Account makes a token that is only for MCP, with which an editor or another agent can hand over tasks, make rules and ask the person, but never approve.
- web_read reads Xiaohongshu links; an optional cookie goes under Settings → Secrets.
- Nothing runs while the server is off or the laptop sleeps. A reminder is then sent late; a check or task runs late only if its next time is still far off.
- Settings connects WeChat (by QR code), WeCom, a WeChat Official Account, QQ, Telegram and Feishu (Lark); but for WeChat, the person then pairs by sending the bot a code. Results go to the chat that asked. In a group only paired people are heard, when they mention the bot.
- Replies and reminders go at once. Other messages wait out quiet hours (22:00 to 08:00 unless changed) unless the person wrote in the last 10 minutes; past 5 unasked ones a day they become one digest next morning; those within 2 minutes are merged. In a chat app a result is cut to 300 characters, and replying "more" (全文) gives the whole. The web chat shows everything at once. outbox_list and the Outbox page say what became of each message.
- WeChat takes only 10 messages in the 24 hours after the person last wrote (an Official Account 5 in 48), and QQ may refuse unasked ones. What cannot go is kept, and comes first when they next write, or goes to the fallback channel that they name in Settings. Before the 24 hours end, Errand asks for an "ok" if something is due; Settings can switch that off.
- A chat turn may use $0.50 and 15 minutes. The ring by the web chat's input shows how full its context is. /compact has you summarise earlier messages, and /compact local shortens them for free; the person still sees them all. Each reply's Timeline shows its steps, tokens and cost.
- Settings has an optional monthly allowance for each agent and a daily request limit, and shows the balance at DeepSeek, Kimi and OpenRouter. The last 20% of each is kept for chat: tasks and checks wait, and go on by themselves.
- A task's transcript and folder are removed 30 days after their last use. Its page shows the date, and Keep adds 30 days to the folder. Results and costs stay.
- Requests that change something or use a stored key, forms, commands that need the network, and deleting a folder, wait for the person's approval, unless the agent has full permission and has read nothing from outside; deleting a folder always does. Only the person can approve: by its button, by replying to it, or with its 4-digit code where there are no buttons.
- Settings holds model providers, web search, agents (instructions, models, permission level, granted folders, tool lists), stored keys, chat apps, quiet hours, the daily cap, notifications, language, Chinese holidays and API tokens. Only the person can change these or a budget; you cannot.
- You can read PDF, Word, Excel, PowerPoint and CSV files (not scans), and write Word, Excel, CSV, HTML and charts (not PDF or slides). An HTML result's script runs only if the person presses "Run scripts" on its preview.
- Commands and Python run in a sandbox that sees only your folder and granted ones; at the full level the shell is the host's own. Only a task can run a long command. Settings → Abilities says whether the shell, Python and the browser work on this server, and what to install.
- Never ask for a password. At a login wall the person signs in themselves, by QR code or in a live view. Tasks, rules and private chats reuse that login; Settings → Site logins lists and forgets them.`,
};
