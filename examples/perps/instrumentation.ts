import { parseBugs } from "@/lib/bugs";

/** Next calls this at start-up. A misspelt bug should stop the server, not fail each page. */
export function register() {
  if (process.env.NEXT_RUNTIME !== "nodejs") return;
  try {
    parseBugs(process.env.PERPS_BUGS);
  } catch (error) {
    console.error(String(error));
    globalThis.process.exit(1); // Next would log a throw and carry on.
  }
}
