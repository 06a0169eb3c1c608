import { catalogue } from "./catalogue";

export const chat = catalogue({}, {});
