import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { Button } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { TONE_ICONS } from "../ui/notice.tsx";
import type { Tone } from "../words/runs.ts";
import { Link } from "./navigation.tsx";
import type { Route } from "./routes.ts";

const GOOD_NEWS_MS = 8000;

export interface Toast {
  /** A toast takes the place of an earlier one with its id. */
  id: string;
  tone: Tone;
  title: string;
  detail?: string;
  run?: Route;
  /** Called when it is dismissed, or its user signs out. */
  onDismiss?(): void;
}

const ToastContext = createContext<(toast: Toast) => void>(null as never);

export function useToast(): (toast: Toast) => void {
  return useContext(ToastContext);
}

export function ToastProvider({ children }: { children: ComponentChildren }): VNode {
  const [toasts, setToasts] = useState<Toast[]>([]);
  const show = (toast: Toast): void =>
    setToasts((shown) => [...new Map([...shown, toast].map((each) => [each.id, each])).values()]);
  const dismiss = (toast: Toast): void => setToasts((shown) => shown.filter((other) => other !== toast));
  return (
    <ToastContext.Provider value={show}>
      {children}
      <div class="toasts" role="status" aria-atomic="false">
        {toasts.map((toast) => (
          <ToastCard key={toast.id} toast={toast} onDismiss={() => dismiss(toast)} />
        ))}
      </div>
    </ToastContext.Provider>
  );
}

/** Good news leaves by itself. Anything else stays until it has been read. */
function ToastCard({ toast, onDismiss }: { toast: Toast; onDismiss(): void }): VNode {
  useEffect(() => {
    const timer = toast.tone === "good" ? setTimeout(onDismiss, GOOD_NEWS_MS) : undefined;
    return () => clearTimeout(timer);
  }, [toast]);
  useEffect(() => () => toast.onDismiss?.(), []);
  return (
    <div class="toast" data-tone={toast.tone}>
      <Icon name={TONE_ICONS[toast.tone]} />
      <div class="grow">
        <strong>{toast.title}</strong>
        {toast.detail && <p class="muted clamp">{toast.detail}</p>}
        {toast.run && (
          <Link to={toast.run} class="link">
            View run
          </Link>
        )}
      </div>
      <Button kind="quiet" icon="close" label="Dismiss" onClick={onDismiss} />
    </div>
  );
}
