// Tells which localStorage keys hold what another tab put there. That is no write of ours.
(() => {
  const volo = window[Symbol.for("volo")], values = new Map(), KEPT = 20, EVENT_LAG = 50;
  let last = volo.storageAtStart.localStorage ?? {};
  const sharesStorage = (frame) => {
    try {
      if (frame !== window && frame.origin === origin) return true;
    } catch {} // another origin's frame
    return Array.from({ length: frame.length }, (_, index) => frame[index]).some(sharesStorage);
  };
  addEventListener("storage", (event) => {
    // The event does not say who wrote. If one of our own frames may have, it counts.
    if (event.storageArea === localStorage && !sharesStorage(top)) {
      values.set(event.key, [...(values.get(event.key) ?? []).slice(-KEPT), event.newValue]);
    }
    volo.wakes++;
  });
  volo.storedElsewhere = async (stored = {}) => {
    const isTheirs = (key) => values.get(key)?.includes(stored[key] ?? null);
    // A value can be read before its event has come.
    const isUnexplained = Object.keys({ ...last, ...stored }).some((key) => last[key] !== stored[key] && !isTheirs(key));
    if (isUnexplained) await new Promise((resume) => volo.native.setTimeout(resume, EVENT_LAG));
    last = stored;
    return [...values.keys()].filter(isTheirs);
  };
})();
