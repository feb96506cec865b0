import { createObservable } from "./observable.js";

const STORAGE_KEY = "attractor.token";

/** The API's token. It is kept for this origin alone, port included, which a cookie would not be. */
export const token = createObservable<string | undefined>(undefined);

export function logIn(value: string): void {
  localStorage.setItem(STORAGE_KEY, value);
  token.set(value);
}

/** Forgets a token, unless another has come meanwhile. */
export function logOut(refused = token.get()): void {
  if (localStorage.getItem(STORAGE_KEY) === refused) localStorage.removeItem(STORAGE_KEY);
  token.set(localStorage.getItem(STORAGE_KEY) ?? undefined);
}

/** Takes the token out of a login link's address, and follows what other tabs do. */
export function watchLogin(): void {
  function read(): void {
    const given = new URLSearchParams(location.hash.slice(1)).get("token");
    if (given) {
      logIn(given);
      location.replace("#/");
    } else token.set(localStorage.getItem(STORAGE_KEY) ?? undefined);
  }
  read();
  addEventListener("hashchange", read);
  addEventListener("storage", read);
}
