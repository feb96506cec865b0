import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import "./button.css";

interface Props extends ComponentProps<"button"> {
  readonly kind?: "primary" | "danger" | "quiet";
  readonly icon?: LucideIcon;
  /** It keeps the focus meanwhile, as a disabled button would not. */
  readonly isBusy?: boolean;
}

export function Button({ kind, icon: Icon, isBusy, children, ...rest }: Props) {
  return (
    <button type="button" className="button" data-kind={kind} aria-disabled={isBusy || undefined} {...rest}>
      {isBusy ? <LoaderCircle size={15} className="spin" /> : Icon && <Icon size={15} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: { label: string; icon: LucideIcon; onClick: () => void }) {
  return <Button kind="quiet" className="button icon-button" aria-label={label} title={label} {...rest} />;
}
