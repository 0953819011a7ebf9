import type { ReactNode } from "react";

/** Labelled figures: "tiles" side by side, or "rows" as on a receipt. */
export function Figures({ layout, figures }: { layout: "tiles" | "rows"; figures: Record<string, ReactNode> }) {
  return (
    <dl className={layout}>
      {Object.entries(figures).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
