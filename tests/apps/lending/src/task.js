import { reactive } from "vue";

export const wasDeclined = (error) => error.code === 4001;

function explain(error) {
  if (wasDeclined(error)) return "You declined the request in your wallet.";
  return `That did not work: ${error.reason ?? error.shortMessage ?? error.message}`;
}

/** The state of something that the user started: whether it is running, and how it ended. */
export function useTask() {
  const task = reactive({
    busy: false,
    done: "",
    problem: "",
    async run(work, doneMessage = "") {
      Object.assign(task, { busy: true, done: "", problem: "" });
      try {
        await work();
        task.done = doneMessage;
      } catch (error) {
        task.problem = explain(error);
      }
      task.busy = false;
    },
  });
  return task;
}
