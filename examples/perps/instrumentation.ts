import { parseBugs } from "@/lib/bugs";

/** Next calls this at start-up, so a misspelt bug stops the server instead of failing each page. */
export function register() {
  parseBugs(process.env.PERPS_BUGS);
}
