import { Component, type ReactNode } from "react";
import { ErrorNotice } from "../ui/notice.js";
import { asError } from "../ui/use-action.js";

/** Says that a page could not be drawn, where React would leave the window blank. */
export class FaultBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(thrown: unknown): { error: Error } {
    return { error: new Error(`This page could not be drawn. No run is affected. ${asError(thrown).message}`) };
  }

  override render(): ReactNode {
    return this.state.error ? <ErrorNotice error={this.state.error} /> : this.props.children;
  }
}
