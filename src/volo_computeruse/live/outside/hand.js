// Watches a person. Typing goes straight to its field and is reported. A click or a key that does something is held
// back and reported, and person.py then does it as a step. While that goes on, all input is held back, in its order.
() => {
  const volo = window[Symbol.for("volo")];
  if (volo.hand) return;
  const CONTROLS = "a[href],button,input,label,summary,[role=button],[role=link],[role=checkbox],[role=tab],[role^=menuitem],[role=option]";
  const FIELDS = "textarea,select,option,input:not([type=checkbox],[type=radio],[type=submit],[type=button],[type=reset],[type=image])";
  const TEXT_FIELDS = "textarea,input:is(:not([type]),[type=text],[type=password],[type=email],[type=search],[type=tel],[type=url],[type=number])";
  const SLIP = 6;
  const nodes = [], heldKeys = new Set();
  let busy = true, reported = 0, touched = false, edited = null, expected = null, ourKey = null, press = null;

  const isField = (node) => node instanceof Element && (node.matches(FIELDS) || node.isContentEditable);
  const focused = (root = document) => (root.activeElement?.shadowRoot?.activeElement ? focused(root.activeElement.shadowRoot) : root.activeElement);
  const isTyping = (key, node) => {
    const takesLines = node?.localName === "textarea" || node?.isContentEditable;
    return isField(node) && !/(Tab|Escape)$/.test(key) && (!key.endsWith("Enter") || (takesLines && key === "Enter"));
  };
  const report = (facts) => (reported++, __volo({ ...facts, document: volo.document }));
  const hold = (facts) => ((busy = true), report(facts));
  const swallow = (event) => (event.stopImmediatePropagation(), event.type.startsWith("pointer") || event.preventDefault());
  const listen = (types, handle) => {
    for (const type of types) {
      volo.native.listen.call(window, type, (event) => event.isTrusted && handle(event, event.composedPath()), { capture: true, passive: type === "wheel" });
    }
  };

  listen(["pointerdown"], (event, path) => {
    const [target] = path;
    const node = path.find((each) => each instanceof Element && each.matches(CONTROLS)) ?? target;
    const onScrollbar = target.clientWidth && (event.offsetX >= target.clientWidth || event.offsetY >= target.clientHeight) && target.scrollHeight > target.clientHeight;
    const isOurs = expected?.node && path.includes(expected.node);
    press = null;
    if (isOurs) expected = null;
    else if (event.button || onScrollbar) touched = true;
    else if (isField(target) && !busy && (!edited || edited === target)) {
      touched = true;
      report({ kind: "entered", row: volo.rowOf(target) });
    } else {
      press = { node: isField(target) ? target : node, x: event.clientX, y: event.clientY };
      swallow(event);
    }
  });
  listen(["mousedown", "mouseup", "click", "dblclick"], (event) => press && event.detail && swallow(event));
  listen(["pointerup"], (event, [target]) => {
    if (!press) return;
    swallow(event);
    const { node, x, y } = press, box = node.getBoundingClientRect();
    const hasMoved = Math.hypot(event.clientX - x, event.clientY - y) > SLIP && !node.contains(target);
    const isUniform = node.matches(CONTROLS) || isField(node) || !(node.children.length || node.matches("canvas,img,video"));
    hold({
      kind: hasMoved ? "drag" : isField(node) ? "enter" : "click",
      node: nodes.push(node) - 1,
      to: hasMoved ? nodes.push(target) - 1 : null,
      modifiers: ["Alt", "Control", "Meta", "Shift"].filter((name) => event.getModifierState(name)),
      position: isUniform ? null : { x: Math.round(x - box.x - node.clientLeft), y: Math.round(y - box.y - node.clientTop) },
    });
  });
  listen(["wheel"], () => (touched = true));

  listen(["keydown"], (event, [target]) => {
    if (/^(Alt|AltGraph|Control|Meta|Shift|CapsLock|Dead|Process|Unidentified|F\d+)$/.test(event.key)) return;
    if (expected?.key === event.key) return void ([expected, ourKey] = [null, event.key]);
    const names = ["Alt", "Control", "Meta", ...(event.key.length > 1 ? ["Shift"] : [])].filter((name) => event.getModifierState(name));
    const key = [...names, event.key].join("+");
    const isTheBrowsers = !isField(target) && names.some((name) => name !== "Shift") && event.key !== "Enter";
    if (isTheBrowsers || (!busy && (isTyping(key, target) || (event.key === "Tab" && !edited)))) return void (touched = true);
    heldKeys.add(event.key);
    swallow(event);
    hold({ kind: "key", key, last: event.key });
  });
  listen(["keyup"], (event) => {
    if (ourKey === event.key) ourKey = null;
    else if (heldKeys.delete(event.key)) swallow(event);
  });
  listen(["input"], (_, [target]) => {
    const edit = volo.editOf(target);
    if (!edit) return;
    [touched, edited] = [true, target];
    if (target.localName === "select") hold(edit);
    else if (!busy) report(edit); // otherwise the key was person.py's, and a report would come behind later keys
  });

  volo.hand = {
    // Lets input through again, unless something is still on its way to person.py.
    release: (handled) => void (busy = reported > (handled[volo.document] ?? 0) && busy),
    // Holds input back for a look at the page, unless the person has done something that is not a step yet.
    pause: () => !touched && (busy = true),
    stepTaken: () => void ([touched, edited, expected] = [false, null, null]),
    takeEdit: () => edited && volo.editOf(edited),
    rowOf: (number) => volo.rowOf(nodes[number]),
    node: (number) => nodes[number],
    expectClick: (number) => void (expected = { node: nodes[number] }),
    expectKey: ({ key, last }) => {
      const field = focused();
      // A key of ours looks just like the person's next one, and the two could change places. Inserted text has no key.
      const takesText = key.length === 1 && (field?.matches(TEXT_FIELDS) || field?.isContentEditable);
      expected = takesText ? null : { key: last };
      return { takesText, isTyping: isTyping(key, field), row: field === document.body ? -1 : volo.rowOf(field) };
    },
    arrival: () => ({ document: volo.document, url: location.href, referrer: document.referrer, type: performance.getEntriesByType("navigation")[0]?.type }),
  };
}
