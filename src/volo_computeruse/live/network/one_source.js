// Replay sends an EventSource one message for each connection. A `volo` event says that the break is not the site's.
window.EventSource = new Proxy(EventSource, {
  construct(original, args, target) {
    const source = Reflect.construct(original, args, target);
    let resuming = false;
    source.addEventListener("volo", () => (resuming = true));
    source.addEventListener("error", (event) => resuming && event.stopImmediatePropagation());
    source.addEventListener("open", (event) => {
      if (resuming) event.stopImmediatePropagation();
      resuming = false;
    });
    Object.defineProperty(source, "readyState", {
      get() {
        const state = Reflect.get(original.prototype, "readyState", source);
        return resuming && state === original.CONNECTING ? original.OPEN : state;
      },
    });
    return source;
  },
});
