// Gives a page the random numbers that it had when it was recorded, and puts its clock `lag` milliseconds back.
// The seed comes with the document, in a Server-Timing header.
(lag) => {
  const timings = performance.getEntriesByType("navigation")[0]?.serverTiming ?? [];
  const seed = timings.find(({ name }) => name === "volo")?.description;
  if (seed) {
    // A counter, hashed. Ids have a counter of their own, so that an animation's draws do not change them.
    const words = seed.match(/.{8}/g).map((word) => parseInt(word, 16));
    const numbers = (count) => () => {
      let mixed = ++count;
      for (const word of words) {
        mixed = Math.imul(mixed ^ word, 0x9e3779b1);
        mixed ^= mixed >>> 15;
      }
      return (mixed >>> 0) / 2 ** 32;
    };
    Math.random = numbers(0);
    const forIds = numbers(2 ** 30);
    const digit = (kind) => (kind === "y" ? 8 + Math.floor(forIds() * 4) : Math.floor(forIds() * 16)).toString(16);
    // A draw of 128 bits or more may be a key, which nobody must be able to work out from a recording.
    const forBytes = numbers(2 ** 29), { getRandomValues } = Crypto.prototype, KEY_BYTES = 16;
    Crypto.prototype.getRandomValues = function (array) {
      const { buffer, byteOffset, byteLength } = getRandomValues.call(this, array);
      if (byteLength < KEY_BYTES) new Uint8Array(buffer, byteOffset, byteLength).forEach((_, at, bytes) => (bytes[at] = forBytes() * 256));
      return array;
    };
    if (crypto.randomUUID) Crypto.prototype.randomUUID = () => "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, digit);
  }
  if (lag) {
    const RealDate = Date, realNow = Date.now, now = () => realNow() - lag;
    RealDate.now = now;
    window.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
      construct: (_, args, target) => Reflect.construct(RealDate, args.length ? args : [now()], target),
      apply: () => new RealDate(now()).toString(),
    });
  }
}
