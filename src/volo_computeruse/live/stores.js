// Reads IndexedDB, the Cache API and the origin's private files, each as texts by key, as web storage is.
async (volo) => {
  const MAX_ROWS = 5000, MAX_TEXT = 100000, { native } = volo;
  const answer = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = request.onblocked = reject;
  });
  const plain = (_, value) =>
    typeof value === "bigint" ? `${value}n`
    : value instanceof Blob ? { blob: value.type, name: value.name, size: value.size }
    : value instanceof Map || value instanceof Set ? [...value]
    : value instanceof ArrayBuffer ? new Uint8Array(value).join()
    : value;
  const text = (value) => {
    try {
      return volo.plainly(() => JSON.stringify(value, plain)) ?? "";
    } catch {
      return "[circular]";
    }
  };
  const contents = (blob) => (blob.size > MAX_TEXT ? `${blob.size} bytes` : blob.text());

  const readers = {
    async indexedDB(rows) {
      if (self.origin === "null") return; // Chromium reports its refusal as an error of the page, whoever catches it
      for (const { name } of await indexedDB.databases()) {
        const database = await answer(native.openDatabase(name));
        database.onversionchange = () => database.close(); // or we would hold up the page's upgrade
        for (const store of database.objectStoreNames) {
          const table = native.transaction.call(database, store).objectStore(store);
          const [keys, values] = await Promise.all([table.getAllKeys(null, MAX_ROWS), table.getAll(null, MAX_ROWS)].map(answer));
          keys.forEach((key, at) => (rows[`${name}/${store}/${typeof key === "string" ? key : text(key)}`] = text(values[at])));
        }
        database.close();
      }
    },
    async cacheStorage(rows) {
      for (const name of await caches.keys()) {
        const cache = await native.openCache(name);
        for (const request of (await cache.keys()).slice(0, MAX_ROWS)) {
          const response = await cache.match(request); // one with an address is a copy of what the site served
          if (response?.type === "default" && !response.url) rows[`${name}${new URL(request.url).pathname}`] = await contents(await response.blob());
        }
      }
    },
    async files(rows, folder, prefix = "") {
      for await (const [name, entry] of folder ?? (await native.privateFolder())) {
        if (entry.kind === "file") rows[prefix + name] = await contents(await entry.getFile());
        else await readers.files(rows, entry, `${prefix}${name}/`);
      }
    },
  };
  const late = new Promise((giveUp) => native.setTimeout(giveUp, 2000));
  const read = async (area) => {
    const rows = {};
    return Promise.race([readers[area](rows).then(() => rows), late]).catch(() => null);
  };
  const found = await Promise.all(Object.keys(readers).map(async (area) => [area, await read(area)]));
  return Object.fromEntries(found.map(([area, rows]) => [area, (volo.lastRead[area] = rows ?? volo.lastRead[area] ?? {})]));
}
