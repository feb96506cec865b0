import { Store } from "@attractor/store";
import { attractorHome } from "./home.js";

/** Opens the user's store for as long as a command needs it. */
export async function withStore<T>(use: (store: Store) => T | Promise<T>): Promise<T> {
  const store = await Store.open(attractorHome());
  try {
    return await use(store);
  } finally {
    store.close();
  }
}
