// Tells which localStorage keys hold what another tab put there. That is no write of ours.
(() => {
  const volo = window[Symbol.for("volo")], values = new Map();
  const sharesStorage = (frame) => {
    try {
      if (frame !== window && frame.origin === origin) return true;
    } catch {} // another origin's frame
    return Array.from({ length: frame.length }, (_, index) => frame[index]).some(sharesStorage);
  };
  addEventListener("storage", (event) => {
    // The event does not say who wrote. If one of our own frames may have, it counts.
    if (event.storageArea === localStorage && !sharesStorage(top)) values.set(event.key, event.newValue);
    volo.wakes++;
  });
  volo.storedElsewhere = () => [...values].filter(([key, value]) => localStorage.getItem(key) === value).map(([key]) => key);
})();
