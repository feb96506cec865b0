/** Nine letters and digits, a form that every provider takes. The same text always gives the same id. */
function shortHash(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (let index = 0; index < text.length; index++) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(text.charCodeAt(index))) * 0x100000001b3n);
  }
  return hash.toString(36).padStart(9, "0").slice(-9);
}

/** Gives each call of a conversation an id that the provider accepts and that no earlier call has. */
export function callIdMapper(accepted: RegExp): (id: string, isOwn: boolean) => string {
  const used = new Set<string>();
  return (id, isOwn) => {
    let mapped = id !== "" && (isOwn || accepted.test(id)) ? id : shortHash(id);
    while (used.has(mapped)) mapped = shortHash(`${mapped}:${used.size}`);
    used.add(mapped);
    return mapped;
  };
}
