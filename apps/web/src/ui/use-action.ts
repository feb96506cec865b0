import { type SubmitEvent, useRef, useState } from "react";

interface Action<Input> {
  readonly run: (input: Input) => void;
  readonly isBusy: boolean;
  readonly error: Error | undefined;
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

/** Something that a person sets off. Asking again while it is under way does nothing, so a double click is one. */
export function useAction<Input = void>(act: (input: Input) => Promise<void>): Action<Input> {
  const [state, setState] = useState<{ isBusy: boolean; error?: Error }>({ isBusy: false });
  const isUnderWay = useRef(false);

  function run(input: Input): void {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    setState({ isBusy: true });
    void act(input)
      .then(() => undefined, asError)
      .then((error) => {
        isUnderWay.current = false;
        setState({ isBusy: false, error });
      });
  }

  return { run, isBusy: state.isBusy, error: state.error };
}

/** A form's handler that gives its fields to a function. The form keeps what was typed. */
export function submitting(use: (form: FormData) => void): (event: SubmitEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    use(new FormData(event.currentTarget));
  };
}

/** The control that had the focus has gone, and the keyboard would otherwise begin again at the top of the window. */
export function restoreFocus(): void {
  requestAnimationFrame(() => {
    if (document.activeElement === document.body) document.querySelector("main")?.focus({ preventScroll: true });
  });
}
