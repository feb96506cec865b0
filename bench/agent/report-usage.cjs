// Preloaded into each agent: writes the process's use of the CPU and of memory when it exits.
process.on("exit", () => {
  require("node:fs").writeFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage()));
});
