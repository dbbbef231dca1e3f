// Maps whose entries are made when they are first needed.

interface Table<Key, Entry> {
  get(key: Key): Entry | undefined;
  set(key: Key, entry: Entry): unknown;
}

/** The key's entry, which `create` makes if there is none. */
export function entryOf<Key, Entry>(table: Table<Key, Entry>, key: Key, create: (key: Key) => Entry): Entry {
  let entry = table.get(key);
  if (entry === undefined) {
    entry = create(key);
    table.set(key, entry);
  }
  return entry;
}

export function append<Key, Item>(lists: Table<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
