import { feishuAdapter } from "@/lib/adapters/channels/feishu/adapter";
import { qqAdapter } from "@/lib/adapters/channels/qq/adapter";
import { telegramAdapter } from "@/lib/adapters/channels/telegram/adapter";
import { webAdapter } from "@/lib/adapters/channels/web";
import { wechatAdapter } from "@/lib/adapters/channels/wechat/adapter";
import { officialAdapter } from "@/lib/adapters/channels/wechat-official/adapter";
import { wecomAdapter } from "@/lib/adapters/channels/wecom/adapter";
import { tunnelVital } from "@/lib/adapters/tunnel/tunnel";
import { pruneThrottle } from "@/lib/core/accounts/throttle";
import { ensureOwner, lockUser } from "@/lib/core/accounts/users";
import { ensureFirstAgent } from "@/lib/core/agents/agents";
import { syncEnvProvider } from "@/lib/core/agents/providers";
import { needJobs } from "@/lib/core/needs/needs";
import { loginNeed } from "@/lib/core/outbox/login";
import { outboxJobs } from "@/lib/core/outbox/outbox";
import { outboxRestorer } from "@/lib/core/outbox/restored";
import { stuckNeed, undeliveredNeed } from "@/lib/core/outbox/undelivered";
import { approvalNeed } from "@/lib/core/runs/approval";
import { balanceJob } from "@/lib/core/runs/balance";
import { runJobs } from "@/lib/core/runs/job";
import { lenderNeed } from "@/lib/core/runs/lender-need";
import { limitsJob } from "@/lib/core/runs/limit-job";
import { limitNeed } from "@/lib/core/runs/limit-need";
import { effectSettle, reconcileNeed } from "@/lib/core/runs/reconcile";
import { runRestorer } from "@/lib/core/runs/restored";
import { toolSearch } from "@/lib/core/runs/toolbox";
import { backupFailedNeed, backupJob } from "@/lib/features/backups/automatic";
import { restoredNeed, settleRestore } from "@/lib/features/backups/pause";
import { backupVital, pauseVital } from "@/lib/features/backups/state";
import { loginJobs } from "@/lib/features/browser/login/jobs";
import { keyring } from "@/lib/features/browser/login/keyring";
import { lapsedNeed, signInHook, signInNeed } from "@/lib/features/browser/login/needs";
import { browserLogin } from "@/lib/features/browser/login/tool";
import { browserRenderer } from "@/lib/features/browser/render";
import { closeWithRun } from "@/lib/features/browser/sessions";
import { browserTools } from "@/lib/features/browser/tools";
import { arrivalJob } from "@/lib/features/channels/arrivals";
import { backfillJobs } from "@/lib/features/channels/backfill";
import { listenJob } from "@/lib/features/channels/listen";
import { menuJob } from "@/lib/features/channels/menus";
import { channelRestorer } from "@/lib/features/channels/restored";
import { sendersJob } from "@/lib/features/channels/senders";
import { typingJob } from "@/lib/features/channels/typing";
import { upkeepJobs } from "@/lib/features/channels/upkeep";
import { notReceivingNeed } from "@/lib/features/channels/upkeep-need";
import { pruneConversation } from "@/lib/features/chat/conversations/delete";
import { chatKind, timeContext } from "@/lib/features/chat/kind";
import { outboxTools } from "@/lib/features/chat/outbox-tools";
import { errandGuide } from "@/lib/features/chat/prompts";
import { screenJob, screenRestorer } from "@/lib/features/chat/screen";
import { eraseJob } from "@/lib/features/departure/erase";
import { tableQuery } from "@/lib/features/documents/table-query";
import { chartWrite, documentWrite } from "@/lib/features/documents/write/tools";
import { hookCallsJob, hookRestorer } from "@/lib/features/extensions/hooks/job";
import { ownHooks } from "@/lib/features/extensions/hooks/referee";
import { mcpQuestionNeed, mcpSignInNeed } from "@/lib/features/extensions/mcp/needs";
import { mcpHook, mcpToolset } from "@/lib/features/extensions/mcp/tools";
import { callerQuestion } from "@/lib/features/extensions/server/questions";
import { draftNeed, skillSave } from "@/lib/features/extensions/skills/draft";
import { skillsHook } from "@/lib/features/extensions/skills/hook";
import { pruneSkill } from "@/lib/features/extensions/skills/store";
import { skillTools } from "@/lib/features/extensions/skills/tools";
import { broughtClone } from "@/lib/features/github/checkout/checkout";
import { draftsJob } from "@/lib/features/github/drafts/job";
import { unknownNeed } from "@/lib/features/github/drafts/outcomes";
import { reviewNeed } from "@/lib/features/github/drafts/review";
import { draftTools } from "@/lib/features/github/drafts/tools";
import { draftHook, draftListener, draftRestorer } from "@/lib/features/github/drafts/void";
import { githubGuide } from "@/lib/features/github/guide";
import { githubKind } from "@/lib/features/github/kind";
import { githubRead } from "@/lib/features/github/read/tool";
import { pruneFolder } from "@/lib/features/housekeeping/folders";
import { keepingHook, pruneWork } from "@/lib/features/housekeeping/tidy";
import { gleanHook, gleanJob } from "@/lib/features/memory/automatic/job";
import { memoryContext } from "@/lib/features/memory/context";
import { memorySource } from "@/lib/features/memory/search";
import { memoryTools } from "@/lib/features/memory/tools";
import { forgetBrowsers } from "@/lib/features/notifications/browsers";
import { browserRestorer } from "@/lib/features/notifications/restored";
import { calendarGuides } from "@/lib/features/planner/calendar/guides";
import { calendarTools } from "@/lib/features/planner/calendar/tools";
import { dailyPlan } from "@/lib/features/planner/daily/chat";
import { planForecast } from "@/lib/features/planner/daily/forecast";
import { dailyPlanJob, planFollowsZone, planRestorer } from "@/lib/features/planner/daily/job";
import { calendarsJob } from "@/lib/features/planner/exchange/job";
import { failingNeed } from "@/lib/features/planner/exchange/need";
import { calendarImport } from "@/lib/features/planner/exchange/tool";
import { itemContext } from "@/lib/features/planner/items/context";
import { itemSource } from "@/lib/features/planner/items/search";
import { itemTools } from "@/lib/features/planner/items/tools";
import { itemsFollowZone } from "@/lib/features/planner/items/zone";
import { offerNeed } from "@/lib/features/planner/reminders/choices";
import { remindersOutliveAgent } from "@/lib/features/planner/reminders/set";
import { itemTopic } from "@/lib/features/planner/reminders/topic";
import { projectHook } from "@/lib/features/projects/hook";
import { ruleChatTools } from "@/lib/features/rules/chat-tools";
import { checkKind } from "@/lib/features/rules/check";
import { ruleJobs } from "@/lib/features/rules/due";
import { ruleForecast } from "@/lib/features/rules/forecast";
import { ruleNeeds } from "@/lib/features/rules/needs";
import { rulesPauseWithProject } from "@/lib/features/rules/project";
import { checkReport } from "@/lib/features/rules/report";
import { ruleRestorer } from "@/lib/features/rules/restored";
import { workloadTools } from "@/lib/features/rules/setup/tools";
import { ruleSponsor } from "@/lib/features/rules/task";
import { workloadJob, workloadListener } from "@/lib/features/rules/workloads/job";
import { workloadNeeds } from "@/lib/features/rules/workloads/needs";
import { workloadRestorer } from "@/lib/features/rules/workloads/restored";
import { workloadSponsor } from "@/lib/features/rules/workloads/sponsor";
import { embedJob } from "@/lib/features/search/embeddings/job";
import { messageSource } from "@/lib/features/search/messages";
import { recall } from "@/lib/features/search/tool";
import { commandHook, commandJob } from "@/lib/features/shell/background";
import { pythonTools } from "@/lib/features/shell/python/tools";
import { shellTools } from "@/lib/features/shell/tools";
import { feedKind } from "@/lib/features/sources/feed/kind";
import { folderKind } from "@/lib/features/sources/folder/kind";
import { ownWritesHook } from "@/lib/features/sources/folder/own";
import { pollJob } from "@/lib/features/sources/job";
import { sourceFailingNeed } from "@/lib/features/sources/need";
import { pruneEvents, sourceRestorer } from "@/lib/features/sources/upkeep";
import { watchJob } from "@/lib/features/sources/watch";
import { webhookKind } from "@/lib/features/sources/webhook/kind";
import { taskChatTools, taskContext } from "@/lib/features/tasks/chat-tools";
import { removedFile } from "@/lib/features/tasks/folder";
import { taskForecast } from "@/lib/features/tasks/forecast";
import { taskKind } from "@/lib/features/tasks/kind";
import { budgetNeed, failureNeed, questionNeed } from "@/lib/features/tasks/needs";
import { deliverablesGuide } from "@/lib/features/tasks/prompts";
import { taskReport } from "@/lib/features/tasks/report";
import { taskRestorer } from "@/lib/features/tasks/restored";
import { workersHook } from "@/lib/features/tasks/workers/handover";
import { taskDelegate } from "@/lib/features/tasks/workers/split";
import { downloadTable } from "@/lib/features/web/document";
import { secretList } from "@/lib/features/web/request";
import { xiaohongshu } from "@/lib/features/web/sites/xiaohongshu";
import { webTools } from "@/lib/features/web/tools";
import { pruneUpload } from "@/lib/features/workspace/parts";
import { workspaceTools } from "@/lib/features/workspace/tools";
import type { Ctx, Seams } from "@/lib/platform/ctx";
import { transact } from "@/lib/platform/db/transact";
import { echoJob } from "@/lib/platform/jobs/echo";
import { pruneReceipts } from "@/lib/platform/receipts";

const SEAMS: Seams = {
  jobs: [
    ...runJobs,
    ...outboxJobs,
    ...needJobs,
    ...ruleJobs,
    workloadJob,
    dailyPlanJob,
    gleanJob,
    calendarsJob,
    pollJob,
    watchJob,
    pruneEvents,
    draftsJob,
    arrivalJob,
    screenJob,
    hookCallsJob,
    menuJob,
    typingJob,
    sendersJob,
    listenJob,
    ...backfillJobs,
    ...upkeepJobs,
    commandJob,
    ...loginJobs,
    forgetBrowsers,
    limitsJob,
    balanceJob,
    embedJob,
    backupJob,
    pruneWork,
    pruneFolder,
    pruneUpload,
    pruneSkill,
    pruneConversation,
    eraseJob,
    pruneReceipts,
    echoJob,
    pruneThrottle,
  ],
  adapters: [webAdapter, wechatAdapter, telegramAdapter, feishuAdapter, qqAdapter, wecomAdapter, officialAdapter],
  needKinds: [
    questionNeed,
    budgetNeed,
    failureNeed,
    undeliveredNeed,
    stuckNeed,
    loginNeed,
    approvalNeed,
    reconcileNeed,
    notReceivingNeed,
    ...ruleNeeds,
    ...workloadNeeds,
    signInNeed,
    lapsedNeed,
    limitNeed,
    restoredNeed,
    backupFailedNeed,
    lenderNeed,
    failingNeed,
    sourceFailingNeed,
    offerNeed,
    reviewNeed,
    unknownNeed,
    mcpQuestionNeed,
    mcpSignInNeed,
    draftNeed,
    callerQuestion,
  ],
  runKinds: [chatKind, taskKind, checkKind],
  tools: [
    taskReport,
    taskDelegate,
    checkReport,
    ...taskChatTools,
    ...ruleChatTools,
    ...workloadTools,
    ...itemTools,
    ...outboxTools,
    recall,
    ...memoryTools,
    dailyPlan,
    ...calendarTools,
    ...webTools,
    secretList,
    ...workspaceTools,
    effectSettle,
    toolSearch,
    ...shellTools,
    ...pythonTools,
    tableQuery(downloadTable),
    documentWrite,
    chartWrite,
    ...browserTools,
    browserLogin,
    calendarImport,
    githubRead,
    ...draftTools,
    ...skillTools,
    skillSave,
  ],
  toolsets: [mcpToolset],
  guides: [errandGuide, deliverablesGuide, ...calendarGuides, githubGuide],
  hooks: [
    timeContext,
    taskContext,
    commandHook,
    ownWritesHook,
    closeWithRun,
    signInHook,
    keepingHook,
    memoryContext,
    gleanHook,
    itemContext,
    workersHook,
    draftHook,
    projectHook,
    skillsHook,
    ownHooks,
    mcpHook,
  ],
  searchSources: [memorySource, itemSource, messageSource],
  sourceKinds: [githubKind, feedKind, webhookKind, folderKind],
  listeners: [draftListener, workloadListener],
  sponsors: [ruleSponsor, workloadSponsor],
  brought: [broughtClone],
  topics: [itemTopic],
  zoneFollowers: [itemsFollowZone, planFollowsZone],
  agentHeirs: [remindersOutliveAgent],
  projectHeirs: [rulesPauseWithProject],
  forecasts: [taskForecast, ruleForecast, planForecast],
  renderers: [browserRenderer],
  siteReaders: [xiaohongshu],
  keyrings: [keyring],
  absences: [removedFile],
  restorers: [
    runRestorer,
    ruleRestorer,
    workloadRestorer,
    taskRestorer,
    draftRestorer,
    sourceRestorer,
    planRestorer,
    channelRestorer,
    screenRestorer,
    hookRestorer,
    browserRestorer,
    outboxRestorer,
  ],
  vitals: [backupVital, pauseVital, tunnelVital],
};

/** Hands the features' lists to core. */
export function createErrand(base: Omit<Ctx, "seams">): Ctx {
  return { ...base, seams: SEAMS };
}

/** Makes what must exist before the first request: the owner, their first agent, and the environment's provider. */
export async function prepareErrand(ctx: Ctx): Promise<{ claimUrl: string | null }> {
  const { owner, claimUrl } = await ensureOwner(ctx);
  await transact(ctx, "inbound", async (tx) => {
    await lockUser(tx, owner.id);
    await ensureFirstAgent(tx, owner.id);
    await syncEnvProvider(tx, owner.id);
  });
  await settleRestore(ctx);
  return { claimUrl };
}
