// Runs before the page's own scripts, in every frame. It watches; capture.js, settle.js and run_out.js use what it saw.
() => {
  const key = Symbol.for("volo");
  if (window[key]) return;
  const quietly = (read) => {
    try {
      return read();
    } catch {} // an opaque origin has no storage, and a page's own timer may throw
  };
  const native = {
    setTimeout: setTimeout.bind(window),
    requestAnimationFrame: requestAnimationFrame.bind(window),
    now: performance.now.bind(performance),
    MessageChannel,
    listen: EventTarget.prototype.addEventListener,
    transaction: IDBDatabase.prototype.transaction,
    openDatabase: IDBFactory.prototype.open.bind(quietly(() => indexedDB)),
    openCache: window.CacheStorage?.prototype.open.bind(quietly(() => caches)),
    privateFolder: navigator.storage?.getDirectory?.bind(navigator.storage),
  };
  const readStorage = () => quietly(() => ({ localStorage: { ...localStorage }, sessionStorage: { ...sessionStorage } })) ?? {};
  const volo = {
    native,
    readStorage,
    quietly,
    // A frame that is out of sight gets no animation frames.
    nextFrame: () => new Promise((resume) => (native.requestAnimationFrame(resume), native.setTimeout(resume, 50))),
    animations: () => (volo.roots ?? [document]).flatMap((root) => root.getAnimations()),
    document: crypto.getRandomValues(new Uint32Array(8)).slice(0, 2).join(), // steady.js seeds shorter draws
    storageAtStart: readStorage(),
    late: document.readyState !== "loading", // earlier timers and listeners went unseen
    changes: 0, // the page visibly changed
    slowChanges: 0, // those of them that a slow timer made
    wakes: 0, // some script ran, and may have changed what no observer reports
    hasTicked: false, // the same, but only timers that keep coming round
    nextRead: 0, // when the page is worth reading again for those
    deposits: 0, // something went into IndexedDB or a socket
    draws: 0, // a random number was drawn, perhaps for an id
    skipped: 0, // milliseconds that run_out.js has let pass at once
    slices: 0, // a script posted to itself
    sends: 0, // a request or a message went out
    asked: new Set(), // the first addresses that this document's scripts asked for, and the cookies that they set
    unasked: new Map(), // since the last touch, whether only timers from before it have asked for each address
    usesStores: document.readyState !== "loading",
    lastRead: {}, // by stores.js
    chores: [], // each an area of storage, a key and the value that the page stored there by itself
    timers: new Map(),
    turns: new Map(), // by site, how often its timers have run
    polls: new Map(), // by site, the turns of timers from before the first touch, and how many sent the same request
    sockets: new Set(),
    watched: new WeakSet(),
    secretFields: new WeakSet(),
    drawnText: new WeakMap(), // by canvas
    shadowRoots: new WeakMap(),
    staged: new WeakSet(), // what faults have added
    cover: null, // a fault's element that stands for the whole body
  };
  Object.defineProperty(window, key, { value: volo });

  const after = (owner, name, note) => {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, args) {
        const result = Reflect.apply(original, self, args);
        note(self, args, result);
        return result;
      },
    });
  };

  // A timer is known by the code that set it, so that an endless one can be told when it comes round again.
  const callSite = () =>
    (new Error().stack || "").split("\n").slice(3, 5).join().replace(/https?:\/\/[^/]+|\?[^:)]*/g, "");
  let lastTurn = null, lastWrite = -1, lastTouch = 0, isOldTimer = false, isSlowTurn = false;
  const SLOW_TIMER = 500, SAME_TURN = 100, FIRST_TURNS = 3, { turns } = volo;
  for (const type of ["pointerdown", "keydown", "input"]) {
    native.listen.call(window, type, () => ((lastTouch = native.now()), volo.unasked.clear()), { capture: true, passive: true });
  }
  const openedAt = new WeakMap(), lastHeard = new WeakMap();
  const noteWrite = (method) => /^(GET|HEAD)$/i.test(method ?? "GET") || (lastWrite = native.now());
  // What a slow timer from before the first touch stores is the page's own affair, unless it comes round, as an autosave does.
  const CHORE_DELAY = 3000;
  const noteChores = (before, delay) => {
    for (const timer of volo.timers.values()) if (timer.delay === delay) return;
    for (const [area, items] of Object.entries(readStorage())) {
      for (const [name, value] of Object.entries(items)) if (before[area][name] !== value) volo.chores.push([area, name, value]);
    }
  };
  const trackTimer = (name, cancel, family, repeats) => {
    window[name] = new Proxy(window[name], {
      apply(original, _, [callback, ...rest]) {
        if (typeof callback !== "function") {
          if (name === "setTimeout") setTimeout(() => {}, rest[0]); // code in a string is awaited through a twin
          return original.call(window, callback, ...rest);
        }
        const delay = family === "timer" ? Number(rest[0]) || 0 : 16;
        const timer = { delay, repeats, since: native.now(), due: native.now() + volo.skipped + delay, site: `${delay} ${callSite()}` };
        const mayBeChore = !repeats && !lastTouch && delay >= CHORE_DELAY;
        if (family === "timer" && !lastTouch && !volo.polls.has(timer.site)) volo.polls.set(timer.site, { turns: 0, alike: 0 });
        const run = function (...args) {
          if (timer.held > native.now() + volo.skipped) {
            if (!repeats) native.setTimeout(() => volo.timers.has(family + id) && run.apply(this, args), 50); // a hold may end early
            return;
          }
          turns.set(timer.site, (turns.get(timer.site) ?? 0) + 1);
          if (turns.get(timer.site) > FIRST_TURNS) volo.hasTicked = true;
          else volo.wakes++;
          if ((lastTurn = volo.polls.get(timer.site))) lastTurn.turns++, (lastTurn.at = native.now());
          if (repeats) timer.due = native.now() + volo.skipped + delay;
          else volo.timers.delete(family + id);
          isOldTimer = delay > SLOW_TIMER && timer.since < lastTouch;
          if ((isSlowTurn = delay > SLOW_TIMER)) native.setTimeout(() => (isSlowTurn = false)); // observers hear of it first
          const stored = mayBeChore && readStorage();
          if (family === "frame") args[0] += volo.skipped;
          try {
            return callback.apply(this, args);
          } finally {
            isOldTimer = false;
            if (stored) noteChores(stored, delay);
          }
        };
        const id = original.call(window, run, ...rest);
        if (family === "timer") timer.fire = () => ((timer.held = 0), repeats || clearTimeout(id), run.apply(window, rest.slice(1)));
        // Only an idle loop's frames are cheap enough to run out.
        if (family === "frame") timer.fireIfIdle = () => (cancelAnimationFrame(id), run.call(window, native.now()));
        volo.timers.set(family + id, timer);
        return id;
      },
    });
    after(window, cancel, (_, [id]) => volo.timers.delete(family + id));
  };
  trackTimer("setTimeout", "clearTimeout", "timer", false);
  trackTimer("setInterval", "clearInterval", "timer", true);
  trackTimer("requestAnimationFrame", "cancelAnimationFrame", "frame", false);

  if (window.requestIdleCallback) trackTimer("requestIdleCallback", "cancelIdleCallback", "idle", false);

  // Puts off what is pending, while a fault covers the page. A toast then shows for as long as it would have.
  // A delay of zero or less ends the hold, by so much before its time.
  const paused = [];
  volo.hold = (delay) => {
    for (const timer of volo.timers.values()) if (delay > 0 || timer.held) timer.held = timer.due += delay;
    const running = volo.animations().filter((each) => each.playState === "running");
    if (delay > 0) for (const animation of running) animation.pause(), paused.push(animation);
    else for (const animation of paused.splice(0)) if (animation.playState === "paused") animation.play();
    for (let at = 0; at < window.length; at++) quietly(() => window[at][key].hold(delay));
  };

  // Work that answers with an event is awaited like a timer, for at most `patience` milliseconds.
  const { listen } = native;
  const awaitAnswer = (source, types, patience) => {
    const timer = { delay: 0, due: native.now(), site: `answer ${callSite()}` };
    const end = () => {
      if (volo.timers.delete(timer)) volo.wakes++;
      for (const type of types) source.removeEventListener(type, end);
    };
    volo.timers.set(timer, timer);
    for (const type of types) listen.call(source, type, end);
    native.setTimeout(end, patience);
  };
  const MAY_ANSWER = 500, WILL_ANSWER = 3000;
  after(Worker.prototype, "postMessage", (worker) => (noteWrite("post"), awaitAnswer(worker, ["message", "error"], MAY_ANSWER)));
  // An answer may come as a burst of messages, each of which draws a part of the page.
  const lastAsked = new WeakMap(), BURST_GAP = 150;
  const awaitSocket = (socket) => {
    const answeredLast = lastHeard.get(socket) > lastAsked.get(socket); // so it will most likely answer this too
    lastAsked.set(socket, native.now());
    awaitAnswer(socket, ["message", "close"], answeredLast ? 3 * MAY_ANSWER : MAY_ANSWER);
  };
  const awaitRest = ({ target }) =>
    native.now() - Math.max(lastAsked.get(target) ?? openedAt.get(target), lastWrite) < WILL_ANSWER && awaitAnswer(target, ["message", "close"], 2 * BURST_GAP);
  after(WebSocket.prototype, "send", (socket) => (noteWrite("send"), awaitSocket(socket)));
  after(ReadableStreamDefaultReader.prototype, "read", (_, __, chunk) => {
    const stream = new EventTarget(), say = () => stream.dispatchEvent(new Event("chunk"));
    awaitAnswer(stream, ["chunk"], MAY_ANSWER), chunk.then(say, say);
  });
  // Frameworks slice their drawing by posting to themselves.
  window.MessageChannel = new Proxy(MessageChannel, {
    construct(original, args, target) {
      const channel = Reflect.construct(original, args, target), { port1, port2 } = channel;
      for (const [from, to] of [[port1, port2], [port2, port1]]) after(from, "postMessage", () => (volo.slices++, awaitAnswer(to, ["message"], BURST_GAP)));
      return channel;
    },
  });
  after(IDBFactory.prototype, "open", (_, __, request) => awaitAnswer(request, ["success", "error", "blocked"], WILL_ANSWER));
  after(IDBDatabase.prototype, "transaction", (_, __, work) => awaitAnswer(work, ["complete", "abort"], WILL_ANSWER));
  const deposit = () => volo.deposits++, draw = () => volo.draws++;
  const ask = (method, url) => {
    const request = quietly(() => `${method.toUpperCase()} ${new URL(url, document.baseURI).href.split("#")[0]}`);
    volo.sends++;
    if (request && lastTurn && native.now() - lastTurn.at < SAME_TURN) {
      const steady = request.replace(/\d{10,}|0\.\d{8,}/g, ""); // what only defeats a cache
      if ((lastTurn.request ??= steady) === steady) lastTurn.alike++;
      lastTurn = null;
    }
    if (request && volo.asked.size < 200) volo.asked.add(request);
    if (request && volo.unasked.size < 200) volo.unasked.set(request, isOldTimer && volo.unasked.get(request) !== false);
  };
  after(WebSocket.prototype, "send", () => (deposit(), volo.sends++));
  const usesStores = () => (volo.usesStores = true);
  after(IDBFactory.prototype, "open", usesStores);
  const awaitPromise = (_, __, promise) => {
    const done = new EventTarget(), say = () => done.dispatchEvent(new Event("done"));
    usesStores(), awaitAnswer(done, ["done"], WILL_ANSWER), promise.then(say, say);
  };
  for (const [owner, ...names] of [
    [window.CacheStorage, "open"], [window.Cache, "put", "delete"], [window.StorageManager, "getDirectory"],
    [window.FileSystemDirectoryHandle, "getFileHandle", "removeEntry"], [window.FileSystemFileHandle, "createWritable"],
    [window.FileSystemWritableFileStream, "write", "close"],
  ]) for (const name of names) if (owner?.prototype[name]) after(owner.prototype, name, awaitPromise);
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  after(cookie, "set", (_, [line]) => volo.asked.size < 200 && volo.asked.add(String(line).split("=")[0].trim()));
  Object.defineProperty(Document.prototype, "cookie", cookie);
  for (const name of ["add", "put", "delete", "clear"]) after(IDBObjectStore.prototype, name, deposit);
  for (const name of ["update", "delete"]) after(IDBCursor.prototype, name, deposit);
  after(Math, "random", draw);
  for (const name of ["getRandomValues", "randomUUID"]) if (crypto[name]) after(crypto, name, draw);
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
    after(FileReader.prototype, name, (reader) => awaitAnswer(reader, ["loadend"], WILL_ANSWER));
  }
  // Playwright hears of a navigation, or of the download that it turns into, later than the page does.
  window.navigation?.addEventListener("navigate", ({ destination }) => {
    if (!destination.sameDocument) awaitAnswer(navigation, ["navigatesuccess"], MAY_ANSWER);
  });
  new PerformanceObserver(() => volo.wakes++).observe({ type: "resource" }); // a reply's handlers ran

  for (const name of ["WebSocket", "EventSource", "Worker"]) {
    window[name] = new Proxy(window[name], {
      construct(original, args, target) {
        const source = Reflect.construct(original, args, target);
        volo.sockets.add(source), openedAt.set(source, native.now());
        if (name === "Worker") usesStores();
        if (name === "WebSocket") awaitSocket(source), source.addEventListener("message", awaitRest);
        if (name === "EventSource") awaitAnswer(source, ["message", "error"], MAY_ANSWER), source.addEventListener("message", awaitRest);
        source.addEventListener("message", () => (volo.wakes++, lastHeard.set(source, native.now())));
        source.addEventListener("close", () => volo.sockets.delete(source));
        return source;
      },
    });
  }
  if (window.SharedWorker) {
    window.SharedWorker = new Proxy(SharedWorker, {
      construct(original, args, target) {
        const worker = Reflect.construct(original, args, target);
        after(worker.port, "postMessage", (port) => awaitAnswer(port, ["message"], MAY_ANSWER));
        listen.call(worker.port, "message", () => volo.wakes++);
        return usesStores(), worker;
      },
    });
  }

  // Playwright cannot read the body of a Blob or of a cloned Request, so bodies.py asks for it here.
  const bodies = [], MAX_BODIES = 100, MAX_BODY_BYTES = 1 << 20;
  const keepBody = (method, url, blob) => {
    const encoded = Promise.resolve(blob).then(async (whole) => {
      if (whole.size > MAX_BODY_BYTES) return null;
      return btoa(Array.from(new Uint8Array(await whole.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
    });
    bodies.push({ method: method.toUpperCase(), url: new URL(url, document.baseURI).href.split("#")[0], encoded: encoded.catch(() => null) });
    if (bodies.length > MAX_BODIES) bodies.shift();
  };
  volo.takeBody = (method, url) => {
    const at = bodies.findIndex((each) => each.method === method && each.url === url);
    const endless = new Promise((giveUp) => native.setTimeout(giveUp, MAY_ANSWER, null));
    return at < 0 ? null : Promise.race([bodies.splice(at, 1)[0].encoded, endless]);
  };
  window.fetch = new Proxy(fetch, {
    apply(original, self, args) {
      const [resource, options] = args, request = resource instanceof Request ? resource : null;
      ask(options?.method ?? request?.method ?? "GET", request?.url ?? resource), noteWrite(options?.method ?? request?.method);
      try {
        const body = options?.body instanceof Blob ? options.body : options?.body == null && request?.body && request.clone().blob();
        if (body) keepBody(options?.method ?? request?.method ?? "GET", request?.url ?? resource, body);
      } catch {} // fetch says what is wrong with its arguments
      return Reflect.apply(original, self, args);
    },
  });
  const opened = new WeakMap();
  after(XMLHttpRequest.prototype, "open", (request, [method, url]) => opened.set(request, [String(method), url]));
  after(XMLHttpRequest.prototype, "send", (request, [body]) => {
    ask(...(opened.get(request) ?? [])), noteWrite(opened.get(request)?.[0]);
    if (body instanceof Blob && opened.has(request)) keepBody(...opened.get(request), body);
  });
  after(Navigator.prototype, "sendBeacon", (_, [url, body]) => (ask("POST", url), body instanceof Blob && keepBody("POST", url, body)));

  const changed = () => (volo.changes++, isSlowTurn && volo.slowChanges++);
  const observer = new MutationObserver(changed);
  volo.observe = (root) => {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of ["input", "change", "scroll", "focusin", "focusout", "load", "toggle", "animationend"]) {
      listen.call(root, type, changed, { capture: true, passive: true });
    }
  };
  volo.observe(document);
  // Their first callback comes with the next frame, after ours.
  for (const { prototype } of [ResizeObserver, IntersectionObserver]) after(prototype, "observe", changed);
  for (const type of ["pointermove", "pointerup", "keyup", "resize", "hashchange", "popstate", "message"]) {
    listen.call(window, type, () => volo.wakes++, { capture: true, passive: true });
  }
  for (const name of ["insertRule", "deleteRule", "replaceSync"]) after(CSSStyleSheet.prototype, name, () => volo.wakes++);
  after(Element.prototype, "animate", () => volo.wakes++);
  after(Element.prototype, "attachShadow", (host, _, root) => {
    volo.shadowRoots.set(host, root);
    volo.observe(root);
  });

  volo.fieldEvents = ["beforeinput", "input", "change", "focus", "blur", "focusin", "focusout"];
  // Only bubbling or captured events reach a listener above the field.
  volo.hears = (target, type, capture) =>
    volo.fieldEvents.includes(type) && (capture || "value" in target || (type !== "focus" && type !== "blur"));
  after(EventTarget.prototype, "addEventListener", (self, [type, , options]) => {
    if (volo.hears(self ?? window, type, options === true || options?.capture)) volo.watched.add(self ?? window);
  });

  // On a document older than the recorder, DevTools can still list the listeners.
  volo.adopt = (listenersOf) => {
    if (!volo.late) return;
    const fields = document.querySelectorAll(":is(input,textarea),:has(input,textarea)");
    for (const target of [window, document, ...fields]) {
      const listeners = Object.values(listenersOf(target)).flat();
      if (listeners.some(({ type, useCapture }) => volo.hears(target, type, useCapture))) volo.watched.add(target);
    }
    volo.adopted = true;
  };

  for (const name of ["fillText", "strokeText"]) {
    after(CanvasRenderingContext2D.prototype, name, ({ canvas }, [text]) => {
      if (!volo.drawnText.has(canvas)) volo.drawnText.set(canvas, new Set());
      if (volo.drawnText.get(canvas).size < 10000) volo.drawnText.get(canvas).add(String(text));
    });
  }

  // A WebGL canvas reads as blank between frames unless it keeps its buffer.
  HTMLCanvasElement.prototype.getContext = new Proxy(HTMLCanvasElement.prototype.getContext, {
    apply: (original, canvas, [type, options]) =>
      original.call(canvas, type, /webgl/.test(type) ? { ...options, preserveDrawingBuffer: true } : options),
  });
}
