// Builds a Prop of props.py in the page.
//   curtainSeconds: it stands for the whole page, and swallows input, for this long
//   decoy: it is a modal, which Escape or a button closes; the button with this text is noted in volo.decoyTaken
//   shift: it pushes the page down by this many pixels
(volo, { prop, curtainSeconds, decoy, shift }) => {
  const colour = ([red, green, blue, alpha]) => `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
  const build = ({ tag, box: [x, y, width, height], text, attrs, fill, ink, size, children, solid }) => {
    const element = document.createElement(tag);
    for (const [name, value] of attrs) element.setAttribute(name, value);
    element.textContent = text;
    element.style.cssText = `all: initial; position: fixed; box-sizing: border-box; display: grid; place-content: center;
      left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px; padding: 0 8px; text-align: center;
      font: ${size}px sans-serif; color: ${colour(ink)}; background: ${fill ? colour(fill) : "none"};
      pointer-events: ${solid ? "auto" : "none"}`;
    element.append(...children.map(build));
    return element;
  };
  const root = build(prop);
  volo.staged.add(root);
  // Outside a modal dialog of the site's own, it would be inert.
  (document.querySelector("dialog:modal") ?? document.body).append(root);
  root.popover = "manual";
  root.showPopover();

  const listening = new AbortController();
  const remove = () => (root.remove(), listening.abort());
  const intercept = (types, handle) => {
    for (const type of types) addEventListener(type, handle, { capture: true, signal: listening.signal });
  };
  const swallow = (event) => (event.preventDefault(), event.stopImmediatePropagation());
  const POINTER = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

  if (curtainSeconds) {
    volo.curtain = root;
    intercept([...POINTER, "keydown", "keypress", "keyup"], swallow);
    setTimeout(remove, curtainSeconds * 1000);
  }
  if (decoy) {
    intercept(["keydown"], (event) => event.key === "Escape" && (swallow(event), remove()));
    intercept(POINTER, (event) => {
      if (!root.contains(event.target)) return;
      swallow(event); // the site's field keeps the focus
      if (event.type !== "click" || event.target.localName !== "button") return;
      volo.decoyTaken ||= event.target.textContent === decoy;
      remove();
    });
  }
  if (shift) document.documentElement.style.translate = `0 ${shift}px`;
}
