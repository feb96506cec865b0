export { Budget, type BudgetLimits, type ReachedBound } from "./budget/budget.js";
export { addSpend, noSpend, type Spend } from "./budget/spend.js";
