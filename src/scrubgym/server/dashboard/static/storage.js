// Files and the decisions on them, kept in the browser until the person forgets them.
//
// `bytes` holds each file as it was when it was chosen. `work` holds its name, how it was read and
// its decisions, apart, so that a decision does not write the file again.

let opening;

const open = () => (opening ??= new Promise((resolve, reject) => {
  const request = indexedDB.open("scrubgym", 1);
  request.onupgradeneeded = () => ["bytes", "work"].forEach((name) => request.result.createObjectStore(name));
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
}));

async function transact(mode, use) {
  const transaction = (await open()).transaction(["bytes", "work"], mode);
  const request = use(transaction.objectStore("work"), transaction.objectStore("bytes"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const keep = (work, content) =>
  transact("readwrite", (works, bytes) => {
    works.put(work, work.key);
    if (content) bytes.put(content, work.key);
  });

export const forget = (key) =>
  transact("readwrite", (...stores) => stores.forEach((store) => store.delete(key)));

export const allWork = () => transact("readonly", (works) => works.getAll());
export const contentOf = (key) => transact("readonly", (_, bytes) => bytes.get(key));
