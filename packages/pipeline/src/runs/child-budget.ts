import { Budget, type BudgetLimits, type ReachedBound, type Spend } from "@attractor/agent";

/** A child run's own bounds, within its parent's. */
export class ChildBudget extends Budget {
  readonly #parent: Budget;

  constructor(parent: Budget, { maxCostUsd = Infinity, maxTokensTotal = Infinity }: BudgetLimits, spentSoFar: Spend) {
    super({ maxCostUsd, maxTokensTotal }, spentSoFar);
    this.#parent = parent;
  }

  override add(spend: Spend): void {
    super.add(spend);
    this.#parent.add(spend);
  }

  override reached(): ReachedBound | undefined {
    return this.#parent.reached() ?? super.reached();
  }
}
