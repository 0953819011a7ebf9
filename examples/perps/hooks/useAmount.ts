import { useState } from "react";
import { type AmountRules, parseAmount } from "@/lib/amount";

interface Options extends AmountRules {
  initial?: string;
  /** Rewrites the text before it is checked. Only planted bugs do that. */
  clean?: (text: string) => string;
}

export type AmountInput = ReturnType<typeof useAmount>;

/** The text of a numeric field, with its value or what is wrong with it. */
export function useAmount({ initial = "", clean, ...rules }: Options) {
  const [text, setText] = useState(initial);
  return { text, setText, ...parseAmount(clean ? clean(text) : text, rules) };
}
