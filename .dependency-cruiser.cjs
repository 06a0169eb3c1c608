/** A folder may import only those before it. */
const ORDER = [
  "platform",
  ...["models", "channels", "documents", "sandbox", "browser", "tunnel"].map((name) => `adapters/${name}`),
  ...["icalendar", "feeds", "git", "github", "mcp"].map((name) => `adapters/${name}`),
  ...["accounts", "agents", "conversations", "needs", "outbox", "runs"].map((name) => `core/${name}`),
  ...["workspace", "documents", "shell", "web", "browser", "projects"].map((name) => `features/${name}`),
  ...["tasks", "sources", "rules", "github", "search", "memory", "planner"].map((name) => `features/${name}`),
  ...["housekeeping", "people", "extensions", "chat", "channels", "notifications", "usage"].map(
    (name) => `features/${name}`,
  ),
  "features/sign-in",
  "features/departure",
  "features/health",
  "features/deployment",
  "features/backups",
  "assembly",
  "cli",
];

const within = (folders) => `^lib/(${folders.join("|")})/`;

const rules = [
  ...ORDER.map((folder, index) => ({
    name: `layer-order:${folder}`,
    from: { path: within([folder]) },
    to: { path: "^lib/", pathNot: within(ORDER.slice(0, index + 1)) },
  })),
  { name: "folder-missing-from-order", from: { path: "^lib/", pathNot: within(ORDER) }, to: {} },
  { name: "lib-imports-no-entry-point", from: { path: "^lib/" }, to: { path: "^(app|inngest)/" } },
  { name: "inngest-imports-no-page", from: { path: "^inngest/" }, to: { path: "^app/" } },
  { name: "product-imports-no-test", from: {}, to: { path: "^(tests|e2e)/" } },
  { name: "cycle", from: {}, to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } } },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    doNotFollow: { path: "node_modules|^lib/platform/db/generated/" },
    tsConfig: { fileName: "tsconfig.json" },
    tsPreCompilationDeps: true,
  },
};
