import { useState } from "react";

/** The first defined value, ignoring later ones until it is undefined again. Only planted bugs want that. */
export function useFirstValue<Value>(value: Value | undefined): Value | undefined {
  const [first, setFirst] = useState(value);
  if ((first === undefined) !== (value === undefined)) setFirst(value);
  return first;
}
