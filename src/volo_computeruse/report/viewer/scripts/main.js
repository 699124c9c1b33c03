// Showing what the address names.
const KEEP_FOCUS = ["#grid a", ".strip a", "[data-move='1']", "[data-move='-1']"];
const holds = (element, run) => element.dataset.runs.split(" ").includes(String(run));

function follow({ inGrid = false } = {}) {
  const before = open;
  const focus = KEEP_FOCUS.find((part) => document.activeElement.matches(part));
  open = addressed();
  const { task, run, missing } = open;
  const isNew = !run || run !== before.run;
  if (task !== before.task && data.kind !== "run") (data.kind === "report" ? showTask : showEpisodes)(task);
  if (isNew) {
    showsBefore = false;
    if (run) showRun(task, run);
    else if (missing) fill("#run", absence(open));
    else showInventory(task);
    one("#run").scrollTop = 0;
    const group = !inGrid && all("#grid tbody[data-runs]").find((each) => holds(each, task.runs.indexOf(run)));
    if (group && !group.isUnfolded) group.unfold(true);
  }
  if (run?.film) showFrame();
  markCurrent();
  if (focus) one(`${focus}:is([aria-current], button)`)?.focus();
  if (before.task && run) announce(isNew ? present([run.name, run.outcome, one(".pager span")?.textContent]).join(", ") : one("#frame h3")?.textContent);
  return isNew;
}

function markCurrent() {
  const { task, run, frame, missing } = open;
  const here = { task: data.tasks.indexOf(task), frame, step: run?.film && Math.max(shared(run.film.frames[frame]).step, 0) };
  const index = !run && missing ? NaN : task.runs.indexOf(run);
  for (const entry of all("main a:is([data-task], [data-runs], [data-frame])")) {
    const isCurrent = Object.entries(entry.dataset).every(([name, value]) => (name === "runs" ? holds(entry, index) : Number(value) === here[name]));
    entry.ariaCurrent = isCurrent ? "true" : null;
    if (entry.closest("#grid, .strip")) entry.tabIndex = isCurrent ? 0 : -1;
    const scroller = isCurrent && entry.closest(".strip, .list");
    if (scroller) scroller.scrollTo(entry.offsetLeft - (scroller.clientWidth - entry.offsetWidth) / 2, entry.offsetTop - scroller.clientHeight / 2);
  }
  if (!one("#grid [aria-current]")) one("#grid a")?.setAttribute("tabindex", 0);
}

function go(address, { repeat = false, inGrid = false } = {}) {
  if (!address) return;
  if (address !== location.hash) history[repeat ? "replaceState" : "pushState"](null, "", address); // a held key is one move
  if (follow({ inGrid }) && !inGrid) reveal();
}

// Side by side, the grid follows the run. Stacked, the run lies below the grid.
function reveal() {
  if (isStacked()) one("#run").scrollIntoView();
  else one("#grid [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function onClick(event) {
  const entry = event.target.closest("main a");
  if (!entry || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(entry.hash);
  if (entry.matches(".when")) one("#frame").scrollIntoView({ block: "nearest" });
  else if (isStacked() && entry.matches("nav [data-runs]")) reveal();
}

document.body.className = data.kind;
restoreTheme();
addEventListener("keydown", onKey);
addEventListener("click", onClick);
addEventListener("popstate", () => follow() && reveal());
addEventListener("unfold", () => open.task && markCurrent());
one("#theme").onclick = switchTheme;
one("#skip").onclick = () => one("#run").focus();
one("#zoom").onclick = () => one("#zoom").close();
if (data.kind === "report") showSuite();
follow();
if (/\brun=/.test(location.hash)) reveal();
