import { type KeyboardEvent, type ReactNode, useId, useState } from "react";

const ARROW_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tabs({ label, panels }: { label: string; panels: Record<string, ReactNode> }) {
  const id = useId();
  const names = Object.keys(panels);
  const [selected, setSelected] = useState(0);

  function followArrow({ key, currentTarget }: KeyboardEvent) {
    if (!(key in ARROW_STEPS)) return;
    const next = (selected + ARROW_STEPS[key] + names.length) % names.length;
    setSelected(next);
    currentTarget.querySelectorAll("button")[next].focus();
  }

  return (
    <>
      <div role="tablist" aria-label={label} onKeyDown={followArrow}>
        {names.map((name, index) => (
          <button
            key={name}
            id={`${id}-${index}`}
            type="button"
            role="tab"
            aria-selected={index === selected}
            aria-controls={id}
            tabIndex={index === selected ? 0 : -1}
            onClick={() => setSelected(index)}
          >
            {name}
          </button>
        ))}
      </div>
      <div id={id} role="tabpanel" aria-labelledby={`${id}-${selected}`}>
        {panels[names[selected]]}
      </div>
    </>
  );
}
