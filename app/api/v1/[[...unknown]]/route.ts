import { errorResponse } from "@/app/_server/route";

function noSuchRoute(): Response {
  return errorResponse({ code: "not_found", message: "No such route." });
}

export { noSuchRoute as DELETE, noSuchRoute as GET, noSuchRoute as PATCH, noSuchRoute as POST, noSuchRoute as PUT };
