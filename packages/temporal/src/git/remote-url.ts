/** A text without the passwords of the URLs in it. Over HTTP the user's name goes too, as it is often a token. */
export function withoutCredentials(text: string): string {
  return text.replace(/\b(https?:\/\/)[^\s/]*@/gi, "$1").replace(/(:\/\/[^\s/:@]*):[^\s/]*@/g, "$1@");
}

/** Whether git takes this for a path on this machine, and not for a URL or `host:path`. */
export function isPath(remote: string): boolean {
  return !/^[^/]*:/.test(remote);
}
