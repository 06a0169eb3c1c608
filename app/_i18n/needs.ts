import { catalogue } from "./catalogue";

export const needs = catalogue({}, {});
