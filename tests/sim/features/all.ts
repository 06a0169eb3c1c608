import type { Feature } from "../feature";
import { agents } from "./agents";
import { approvals } from "./approvals";
import { chat } from "./chat";
import { jobs } from "./jobs";
import { needs } from "./needs";
import { outbox } from "./outbox";
import { privacy } from "./privacy";
import { rules } from "./rules";
import { tasks } from "./tasks";

export const FEATURES: Feature[] = [jobs, outbox, needs, agents, chat, tasks, rules, approvals, privacy];
