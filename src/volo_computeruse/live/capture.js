// Lists this frame's nodes as rows of core/tree.py's Node. `Flag` there names the bits.
(volo, { masks, held }, Flag) => {
  const LAYOUT = ["display", "visibility", "white-space", "text-transform", "cursor", "pointer-events", "overflow", "float", "position", "content", "content-visibility"];
  const PAINT = [
    "color", "background-color", "background-image", "border-color", "border-top-left-radius", "box-shadow",
    "text-decoration", "font-weight", "font-style", "font-size", "opacity", "filter",
  ];
  const SVG_PAINT = [...PAINT, "fill", "stroke"];
  const GENERATED_PAINT = ["color", "background-color", "background-image", "border-color", "opacity"];
  const FOLLOWS_COLOR = ["border", "box", "text", "fill", "stroke", "outline"];
  const CONTROLS = "a[href],button,input,textarea,select,summary,[role=button],[role=link],[role=checkbox]";
  const MAX_INLINE_SOURCE = 20000;

  const digest = (words) => {
    let a = 0x811c9dc5, b = 0x9e3779b9;
    for (let i = 0; i < words.length; i++) {
      a = Math.imul(a ^ words[i], 0x01000193) ^ (a >>> 15);
      b = Math.imul(b + words[i], 0x85ebca6b) ^ (b >>> 13);
    }
    return `${a >>> 0}.${b >>> 0}`;
  };
  const pixelsOf = (element, width, height) => {
    if (!width || !height) return "";
    try {
      const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      context.drawImage(element, 0, 0, width, height); // of an animated image, this draws the first frame
      return digest(new Uint32Array(context.getImageData(0, 0, width, height).data.buffer));
    } catch {
      return "unreadable"; // it shows another origin's picture; foreign_pictures.py reads it from outside the page
    }
  };
  const imageDigests = (volo.imageDigests ??= new WeakMap());
  const imagePixels = (image) => {
    if (!image.complete || !image.naturalWidth) return "";
    if (imageDigests.get(image)?.source !== image.currentSrc) {
      const pixels = pixelsOf(image, image.naturalWidth, image.naturalHeight);
      imageDigests.set(image, { source: image.currentSrc, pixels });
    }
    const { source, pixels } = imageDigests.get(image);
    return pixels === "unreadable" ? `${pixels} ${source}` : pixels;
  };
  const canvasPixels = (canvas) => pixelsOf(canvas, canvas.width, canvas.height);

  // A form's fields shadow its properties: with <input name="attributes">, form.attributes is that field. And a custom
  // element may keep data of its own under any such name.
  const unshadowed = (node) => {
    const isForm = node instanceof HTMLFormElement;
    if (!isForm && !(node instanceof HTMLElement && Reflect.get(Element.prototype, "localName", node).includes("-"))) return node;
    const native = (isForm ? HTMLFormElement : HTMLElement).prototype;
    return new Proxy({}, {
      get(_, name) {
        if (!isForm && (name === "constructor" || !(name in native))) return node[name];
        const member = Reflect.get(native, name, node);
        return typeof member === "function" ? member.bind(node) : member;
      },
    });
  };

  const isWatched = (field) => {
    if (volo.late && !(volo.adopted && field.getRootNode() === document)) return true;
    const above = (node) => (node instanceof ShadowRoot ? node.host : unshadowed(node).parentNode);
    for (let node = field; node; node = node === window ? null : node === document ? window : above(node)) {
      if (volo.watched.has(node)) return true;
      if (volo.fieldEvents.some((type) => node["on" + type] && volo.hears(node, type, false))) return true;
    }
    return false;
  };
  const isExposed = (element, box) => {
    const x = box.x + box.width / 2, y = box.y + box.height / 2;
    if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight || element.getClientRects().length !== 1) return false;
    return element.contains(element.getRootNode().elementFromPoint(x, y));
  };
  const SECRET_INPUT = /(?:^|\s)(?:cc-number|cc-csc|one-time-code|current-password|new-password)(?:\s|$)/i;
  const range = document.createRange();
  const textBox = (text) => (range.selectNode(text), range.getBoundingClientRect());
  const hasArea = (box) => box.width > 0 && box.height > 0;
  const isVisible = (element, style, box) => {
    if (style.display !== "contents") return hasArea(box) && style.visibility === "visible" && element.checkVisibility();
    return [...element.childNodes].some((child) =>
      child.nodeType === Node.ELEMENT_NODE
        ? isVisible(child, getComputedStyle(child), child.getBoundingClientRect())
        : child.nodeType === Node.TEXT_NODE && hasArea(textBox(child)));
  };

  let focused = document.activeElement;
  const shadowOf = (element) => element.shadowRoot ?? volo.shadowRoots.get(element);
  while (focused && shadowOf(focused)?.activeElement) focused = shadowOf(focused).activeElement;

  const rows = [], nodes = [], described = [], roots = [], probes = [];
  // No observer reports a script setting a field's value or drawing, so those are asked again at each look.
  const probe = (read) => (probes.push([read, read()]), probes.at(-1)[1]);
  const add = (node, row) => (nodes.push(node), rows.push(row));
  const boxRow = (box) => (box.width || box.height ? [box.x, box.y, box.width, box.height] : null);

  // CSS escapes a line break in any value.
  const line = (name, value) => `${name}\n${value}\n`;
  const styleLines = (computed, names) => {
    let lines = "";
    for (let at = 0; at < names.length; at++) lines += line(names[at], computed.getPropertyValue(names[at]));
    return lines;
  };

  const visitElement = (node, depth, unrendered) => {
    const element = unshadowed(node), tag = element.localName, computed = getComputedStyle(node), state = [];
    unrendered ||= computed.display !== "contents" && !element.checkVisibility() && !element.closest("select");
    const box = unrendered ? new DOMRect() : element.getBoundingClientRect();
    let flags = unrendered ? Flag.UNRENDERED : 0;
    // To Playwright, an element with no box of its own is visible if its text was laid out, even in closed details.
    if ((!unrendered || computed.display === "contents") && isVisible(element, computed, box)) flags |= Flag.VISIBLE;
    let value = "";
    if (node === focused && node !== document.body) flags |= Flag.FOCUSED;
    if (volo.staged.has(node)) flags |= Flag.STAGED;
    if (element.isContentEditable) flags |= Flag.CONTENT_EDITABLE;
    if (masks && element.matches(masks)) flags |= Flag.MASKED;
    if (flags & Flag.VISIBLE && element.matches(CONTROLS) && isExposed(element, box)) flags |= Flag.EXPOSED;
    if ((tag === "dialog" || element.popover) && element.matches(":modal,:popover-open")) flags |= Flag.MODAL;
    if (tag === "input" || tag === "textarea" || tag === "select") {
      value = probe(() => element.value);
      // Remembered, since a "show password" button changes the type.
      if (element.type === "password" || (tag === "input" && SECRET_INPUT.test(element.getAttribute("autocomplete")))) volo.secretFields.add(element);
      if (volo.secretFields.has(element)) flags |= Flag.SECRET;
      if (probe(() => element.checked)) flags |= Flag.CHECKED;
      if (element.indeterminate) flags |= Flag.INDETERMINATE;
      if (isWatched(element)) flags |= Flag.WATCHED;
      if (element.files?.length) state.push(["files", [...element.files].map((file) => file.name).join("/")]);
      if (element === focused && (element.selectionStart ?? value.length) !== value.length) {
        state.push(["selection", `${element.selectionStart}-${element.selectionEnd}`]);
      }
    }
    if (element.checkValidity && element.matches(":invalid")) flags |= Flag.INVALID;
    if (tag === "option" && element.selected) flags |= Flag.CHECKED;
    if (flags & Flag.VISIBLE && tag === "img") state.push(["pixels", imagePixels(element)]);
    if (flags & Flag.VISIBLE && tag === "canvas") state.push(["pixels", probe(() => canvasPixels(node))]);
    if (volo.drawnText.has(node)) state.push(["drawn", [...volo.drawnText.get(node)].join("\n")]);
    if (tag === "template") state.push(["html", element.innerHTML]);
    if (!box.width && !box.height && (box.x || box.y)) state.push(["corner", `${box.x},${box.y}`]);
    if (element.constructor.formAssociated) state.push(["form-associated", ""]);
    if (tag === "video") state.push(["pixels", element.currentSrc.match(/^https?:[^?#]*\/([^?#]*)/)?.[1] ?? ""]);
    // An input scrolls to follow its caret, by as much as the font happens to need.
    if (!unrendered && tag !== "input" && element !== document.scrollingElement && (element.scrollLeft || element.scrollTop)) {
      state.push(["scroll", `${Math.round(element.scrollLeft)},${Math.round(element.scrollTop)}`]);
    }
    if (tag === "iframe" || tag === "frame") {
      const left = element.clientLeft + parseFloat(computed.paddingLeft);
      state.push(["inset", `${left},${element.clientTop + parseFloat(computed.paddingTop)}`]);
    }
    if ((tag === "script" || tag === "style") && element.textContent.length > MAX_INLINE_SOURCE) flags |= Flag.OMITTED;

    let style = styleLines(computed, LAYOUT);
    const pseudos = [];
    for (const pseudo of ["::before", "::after"]) {
      const generated = getComputedStyle(node, pseudo), content = generated.content;
      if (content === "none" || content === "normal" || generated.display === "none") continue;
      if (generated.visibility !== "hidden") style += line(pseudo, content) + line(`${pseudo} display`, generated.display);
      if (generated.visibility !== "hidden" && !unrendered) pseudos.push([pseudo, generated]);
      if (generated.float !== "none" || /absolute|fixed/.test(generated.position)) style += line(`${pseudo} out-of-flow`, "");
    }
    const attrs = [...element.attributes].map((attribute) => [attribute.name, attribute.value]);
    const row = [depth, tag, value, attrs, flags, boxRow(box), style, state];
    add(node, row);
    described.push([node, computed, pseudos, row]);

    const shadow = shadowOf(node);
    if (shadow) visitRoot(shadow, shadow.mode === "open" ? "#shadow-root" : "#closed-shadow-root", depth + 1, unrendered);
    if (!(flags & Flag.OMITTED)) visitChildren(element, depth + 1, unrendered);
  };
  const visitChildren = (parent, depth, unrendered) => {
    if (parent === document.body && volo.cover?.isConnected) return visitElement(volo.cover, depth, unrendered);
    for (let child = parent.firstChild; child; child = unshadowed(child).nextSibling) {
      if (unshadowed(child).nodeType === Node.ELEMENT_NODE) visitElement(child, depth, unrendered);
      else if (child.nodeType === Node.COMMENT_NODE) add(child, [depth, "#comment", child.data]);
      else if (child.nodeType === Node.TEXT_NODE) {
        add(child, [depth, "#text", child.data, [], 0, unrendered || !child.data.trim() ? null : boxRow(textBox(child))]);
      }
    }
  };
  const visitRoot = (root, tag, depth, unrendered, attrs = [], state = []) => {
    volo.observe(root);
    roots.push(root);
    add(root, [depth, tag, "", attrs, 0, null, 0, state]);
    visitChildren(root, depth + 1, unrendered);
  };
  const scroll = [Math.round(scrollX), Math.round(scrollY)];
  const about = [["url", location.href], ["title", document.title], ["base", document.baseURI], ["mode", document.compatMode],
    ["doctype", document.doctype ? new XMLSerializer().serializeToString(document.doctype) : ""]];
  visitRoot(document, "#document", 0, false, about, scroll.some(Boolean) ? [["scroll", scroll.join()]] : []);

  // Paint is read as if the pointer were nowhere. It is all put back within this task, so no frame shows it.
  const hoverRules = (volo.hoverRules ??= new WeakMap());
  const paintsOnHover = (rules) =>
    [...rules].flatMap((rule) => {
      const inner = rule.styleSheet ? sheetRules(rule.styleSheet) : rule.cssRules ? paintsOnHover(rule.cssRules) : [];
      const paints = rule.selectorText?.includes(":hover") && !rule.style.display && !rule.style.visibility;
      return paints ? [rule, ...inner] : inner;
    });
  const sheetRules = (sheet) => {
    try {
      if (hoverRules.get(sheet)?.count !== sheet.cssRules.length) {
        hoverRules.set(sheet, { count: sheet.cssRules.length, rules: paintsOnHover(sheet.cssRules) });
      }
      return hoverRules.get(sheet).rules;
    } catch {
      return []; // another origin's sheet cannot be read
    }
  };
  const applies = (root, rule) => {
    try {
      return /&|:host/.test(rule.selectorText) || root.querySelector(rule.selectorText);
    } catch {
      return false;
    }
  };
  const hovering = roots
    .flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(sheetRules).filter((r) => applies(root, r)))
    .map((rule) => [rule, rule.selectorText]);
  const animations = () => roots.flatMap((root) => root.getAnimations());
  const running = new Set(animations());
  const skipNewTransitions = () => {
    for (let round = 0; hovering.length && round < 5; round++) { // an inherited change starts one more on each child
      const begun = animations().filter((each) => each instanceof CSSTransition && !running.has(each));
      if (!begun.length) break;
      begun.forEach((transition) => transition.cancel());
    }
  };
  for (const [rule, selector] of hovering) rule.selectorText = selector.replace(/(?<!\\):hover/g, ":not(*)");
  skipNewTransitions();

  // A badge that pulses a few times stops at a moment that no step decides, so it counts as moving until it is restyled.
  const playing = [...running].filter((each) => each.playState === "running" && each.effect?.target);
  const pulsed = (volo.pulses ?? []).filter((each) => each.playState === "finished" && each.effect?.target?.isConnected);
  const isPulse = (each) => each instanceof CSSAnimation && each.effect.getTiming().iterations > 1 && !/forwards|both/.test(each.effect.getTiming().fill);
  volo.pulses = [...pulsed, ...playing.filter(isPulse)];
  const moving = [...pulsed, ...playing].map((each) => each.effect);
  const family = (name) => name.match(/^[a-z]*/)[0]; // borderTopColor and border-color are both "border"
  const animated = moving.map((effect) => [effect.target, effect.getKeyframes().flatMap(Object.keys).map(family)]);
  // Each distinct row and style of a document is sent once, and from then on by its number.
  if (!(volo.table?.rows.size < 4 * rows.length + 5000)) {
    volo.table = { id: `${volo.document} ${(volo.tables = (volo.tables ?? 0) + 1)}`, rows: new Map(), styles: new Map([["", 0]]) };
  }
  const { table } = volo, [heldRows, heldStyles] = held[table.id] ?? [0, 0];
  const numbered = (numbers, text) => numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;
  for (const [element, computed, pseudos, row] of described) {
    const inMotion = animated.flatMap(([target, names]) => (target.contains(element) ? names : []));
    if (inMotion.includes("color")) inMotion.push(...FOLLOWS_COLOR);
    const steady = (names) => (inMotion.length ? names.filter((name) => !inMotion.includes(family(name))) : names);
    const names = row[4] & Flag.UNRENDERED ? [] : element instanceof SVGElement ? SVG_PAINT : PAINT;
    row[6] += styleLines(computed, steady(names));
    // The browser's own focus ring is "auto", and says nothing that the focus does not.
    if (names.length && !/none|auto/.test(computed.outlineStyle) && !inMotion.includes("outline")) {
      row[6] += line("outline-color", computed.outlineColor);
    }
    for (const [pseudo, generated] of pseudos) {
      row[6] += line(`${pseudo} paint`, steady(GENERATED_PAINT).map((name) => generated.getPropertyValue(name)).join(" "));
    }
    row[6] = numbered(table.styles, row[6]);
  }
  for (const [rule, selector] of hovering) rule.selectorText = selector;
  skipNewTransitions();

  probe(() => Object.values(volo.readStorage()).flatMap(Object.entries).join()); // or the next action would be blamed for the change
  volo.nodes = nodes;
  volo.roots = roots;
  volo.hasSilentChange = () => probes.some(([read, seen]) => read() !== seen);
  return {
    table: table.id,
    rows: rows.map((row) => numbered(table.rows, JSON.stringify(row))),
    newRows: `[${[...table.rows.keys()].slice(heldRows).join()}]`,
    newStyles: [...table.styles.keys()].slice(heldStyles),
    url: location.href,
    title: document.title,
    status: window.performance?.getEntriesByType?.("navigation")[0]?.responseStatus || null, // a page may reuse the name
    viewport: [innerWidth, innerHeight],
    scale: devicePixelRatio,
    scroll,
    storage: volo.readStorage(),
    storageAtStart: volo.storageAtStart,
  };
}
