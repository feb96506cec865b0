import { Budget, type BudgetLimits, type ReachedBound, type Spend } from "@attractor/agent";
import { addSpend } from "@attractor/agent/internal";

/** The bounds of a run that also spends in other processes. */
export class SharedBudget extends Budget {
  readonly #spentElsewhere: () => Spend;

  constructor(limits: BudgetLimits, spentElsewhere: () => Spend) {
    super(limits);
    this.#spentElsewhere = spentElsewhere;
  }

  get spentHere(): Spend {
    return super.spent;
  }

  override get spent(): Spend {
    return addSpend(this.spentHere, this.#spentElsewhere());
  }

  override reached(): ReachedBound | undefined {
    return new Budget(this.limits, this.spent).reached();
  }
}
