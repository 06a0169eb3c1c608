import { catalogue } from "./catalogue";

export const tasks = catalogue({}, {});
