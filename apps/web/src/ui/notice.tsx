import type { LucideIcon } from "lucide-react";
import { CircleAlert, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./status.js";
import "./notice.css";

interface NoticeProps {
  readonly tone: Tone;
  readonly icon: LucideIcon;
  readonly role?: "alert" | "status";
  readonly children: ReactNode;
}

export function Notice({ tone, icon: Icon, role, children }: NoticeProps) {
  return (
    <div className="notice" data-tone={tone} role={role}>
      <Icon size={16} />
      <div className="notice-body">{children}</div>
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | undefined }) {
  if (!error) return null;
  return (
    <Notice tone="bad" icon={CircleAlert} role="alert">
      <p className="prose">{error.message}</p>
    </Notice>
  );
}

/** What stands where there is nothing to show. */
export function Empty({ icon: Icon, title, children }: { icon?: LucideIcon; title?: string; children?: ReactNode }) {
  return (
    <div className="empty">
      {Icon && <Icon size={26} strokeWidth={1.5} />}
      {title && <h2>{title}</h2>}
      {children}
    </div>
  );
}

/** What stands where something has not come: why it could not, or that it is on its way. */
export function Pending({ what, error }: { what: string; error?: Error }) {
  if (error) {
    return (
      <div className="padded">
        <ErrorNotice error={error} />
      </div>
    );
  }
  return (
    <div className="empty loading" role="status">
      <LoaderCircle size={20} className="spin" />
      Loading {what}…
    </div>
  );
}
