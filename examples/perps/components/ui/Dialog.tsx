import { type ReactNode, useEffect, useId, useRef } from "react";

/** A modal that is open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="card stack" aria-labelledby={titleId} onClose={onClose}>
      <div className="spread">
        <h2 id={titleId}>{title}</h2>
        <button type="button" className="quiet" aria-label="Close dialog" onClick={() => dialog.current?.close()}>
          <svg viewBox="0 0 16 16" width={16} height={16} aria-hidden>
            <path d="m3 3 10 10M13 3 3 13" stroke="currentColor" strokeWidth={2} strokeLinecap="round" />
          </svg>
        </button>
      </div>
      {children}
    </dialog>
  );
}
