import { type ComponentProps, type KeyboardEvent, type ReactNode, useId } from "react";
import "./field.css";

interface Labelled {
  readonly label: string;
  readonly hint?: string;
}

interface ControlProps {
  readonly id: string;
  readonly className: string;
  readonly "aria-describedby"?: string;
}

function Field({ label, hint, children }: Labelled & { children: (props: ControlProps) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, className: "control", "aria-describedby": hint && `${id}hint` })}
      {hint && <p id={`${id}hint`}>{hint}</p>}
    </div>
  );
}

export function InputField({ label, hint, ...rest }: Labelled & ComponentProps<"input">) {
  return <Field {...{ label, hint }}>{(props) => <input {...props} {...rest} />}</Field>;
}

export function SelectField({ label, hint, ...rest }: Labelled & ComponentProps<"select">) {
  return <Field {...{ label, hint }}>{(props) => <select {...props} {...rest} />}</Field>;
}

export function TextField({ label, hint, ...rest }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field {...{ label, hint }}>
      {(props) => <textarea rows={3} onKeyDown={submitOnChord} {...props} {...rest} />}
    </Field>
  );
}

export function CheckField({ label, ...rest }: { label: string } & ComponentProps<"input">) {
  return (
    <label className="check">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

/** Enter alone makes a new line, so Ctrl-Enter sends. */
export function submitOnChord(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}

/** What a form's field holds, or nothing if it is blank. */
export function filled(form: FormData, name: string): string | undefined {
  const value = form.get(name);
  return typeof value === "string" && value.trim() !== "" ? value.trim() : undefined;
}
