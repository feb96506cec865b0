/** How the output that a simulation invents begins. */
export const SIMULATED_MARK = "[Simulated]";
