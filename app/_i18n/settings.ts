import { catalogue } from "./catalogue";

export const settings = catalogue({}, {});
