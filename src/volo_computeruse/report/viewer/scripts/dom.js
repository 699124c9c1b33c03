// The data, and the pieces that every part is built from. Text enters the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const shared = (number) => data.shared[number];
const went = (run) => Boolean(run.outcome) && run.outcome !== "pass";
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const one = (selector) => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const present = (children) => children.flat(Infinity).filter(Boolean);
const fill = (selector, ...children) => one(selector).replaceChildren(...present(children));
const isStacked = () => matchMedia("(max-width: 900px)").matches;
const announce = (text) => fill("#status", text);

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value != null) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

const span = (classes, ...text) => make("span", { class: classes }, text);
const badge = (tone, text = tone) => span(`badge ${tone}`, text);
const code = (text) => make("code", {}, text);
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? code(part) : part));
const bullets = (items) => make("ul", { class: "bullets" }, items.map((item) => make("li", {}, item)));
const button = (label, onclick, attributes = {}) => Object.assign(make("button", attributes, label), { onclick });
const section = (heading, ...children) => make("div", { class: "section" }, make("h3", {}, heading), children);

function table(classes, heads, rows) {
  const head = make("tr", {}, heads.map((text) => make("th", { scope: "col" }, text)));
  const body = rows.map((cells) => make("tr", {}, cells.map((cell) => make("td", {}, cell))));
  return make("table", { class: `facts ${classes}` }, make("thead", {}, head), make("tbody", {}, body));
}

// Nothing is cut without a sign, and the rest is one press away.
function folded(text, most = 400) {
  if (text.length <= most) return code(text);
  const start = code(`${text.slice(0, most)}… `);
  start.append(button(`Show all ${count(text.length, "character")}`, () => start.replaceChildren(text), { class: "quiet" }));
  return start;
}

// Playwright spells get_by_role("link", name="Cart") as role=link[name="Cart"i].
const brief = (action) =>
  action
    .replace(/\brole=(\w+)\[name=("(?:[^"\\]|\\.)*")[is]\]/g, "$1 $2")
    .replace(/\b(label|text)=("(?:[^"\\]|\\.)*")[is]/g, "$1 $2");

function copier(label, text) {
  const element = button(label, async () => {
    element.parentElement.querySelector(".by-hand")?.remove();
    try {
      await navigator.clipboard.writeText(text());
    } catch {
      // A page that is served over plain HTTP, or in a frame, has no clipboard.
      const field = make("input", { class: "by-hand", readonly: "", value: text(), "aria-label": "The text to copy" });
      element.after(field);
      field.focus();
      field.select();
      if (!document.execCommand("copy")) return say("Press Ctrl+C or ⌘C", 6000);
      field.remove();
      element.focus();
    }
    say("Copied", 1500);
  });
  function say(words, milliseconds) {
    announce((element.textContent = words));
    setTimeout(() => (element.textContent = label), milliseconds);
  }
  return element;
}
