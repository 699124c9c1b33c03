// The keyboard, and the theme. A key gives the address to go to, or acts by itself.
const THEME = "volo-theme";

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME, root.dataset.theme));
}

function restoreTheme() {
  withStorage((storage) => Object.assign(document.documentElement.dataset, storage[THEME] && { theme: storage[THEME] }));
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed page has none, and follows the system.
  }
}

function toGrid() {
  const cell = one("#grid [tabindex='0']");
  cell?.focus();
  cell?.scrollIntoView({ block: "center", inline: "nearest" });
}

const frameLink = (place) => open.run?.film && place in open.run.film.frames && link(open.task, open.run, place);

function taskLink(direction) {
  const next = data.tasks[data.tasks.indexOf(open.task) + direction];
  return next && link(next);
}

const MOVES = {
  ArrowLeft: () => frameLink(open.frame - 1),
  ArrowRight: () => frameLink(open.frame + 1),
  Home: () => frameLink(0),
  End: () => frameLink(open.run?.film?.frames.length - 1),
  j: () => beyond(EVERY_RUN, 1),
  k: () => beyond(EVERY_RUN, -1),
  n: () => beyond(FAILURES, 1),
  p: () => beyond(FAILURES, -1),
  "]": () => taskLink(1),
  "[": () => taskLink(-1),
};
const GRID_MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const COMMANDS = {
  Escape: toGrid,
  b: () => showBefore(!showsBefore),
  t: switchTheme,
  "?": () => one("#help").togglePopover(),
};

function onKey(event) {
  const { target, key, repeat } = event;
  const isCovered = one("#zoom[open]") || (one("#help:popover-open") && key !== "?");
  if (isCovered || target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("#grid a") && key in GRID_MOVES) go(neighbour(target, ...GRID_MOVES[key])?.hash, { repeat, inGrid: true });
  else if (target.matches("#grid a") && key === "Enter") enter(target);
  else if (key in MOVES) go(MOVES[key](), { repeat });
  else if (key in COMMANDS) COMMANDS[key]();
  else return;
  event.preventDefault();
}

function enter(cell) {
  if (!cell.ariaCurrent) go(cell.hash);
  (one(".strip [aria-current]") ?? one("#run")).focus();
}
