// What is open is kept in the address, so that any view has a link.
let open = {};

function link(task, run, frame) {
  const parts = { task: task.name, run: run?.name, screen: frame == null ? null : frame + 1 };
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value != null))}`;
}

// With `missing`, the address names something that is not here, and no run stands in for it.
function addressed() {
  const { task: taskName, run: runName, screen } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const named = (items, name) => items.find((each) => each.name === name);
  const task = named(data.tasks, taskName) ?? (!taskName && data.tasks.find((each) => named(each.runs, runName)));
  if (taskName && !task) return { task: data.tasks[0], missing: ["task", taskName] };
  const found = { task: task || data.tasks[0] };
  const usual = data.kind === "recording" ? undefined : found.task.runs[found.task.failures[0]?.runs[0] ?? 0];
  const run = runName ? named(found.task.runs, runName) : usual;
  if (runName && !run) return { ...found, missing: ["run", runName] };
  if (!run?.film) return { ...found, run };
  const wanted = Number(screen) - 1;
  if (wanted in run.film.frames) return { ...found, run, frame: wanted };
  return { ...found, run, frame: run.film.opens, missing: screen && ["screen", screen] };
}

function absence({ task, missing: [kind, name] }) {
  const stem = (text) => text.split(/[:@]/)[0];
  const step = name.split("@")[1];
  const near = kind === "run" ? task.runs.filter((run) => stem(run.name) === stem(name)) : [];
  near.sort((a, b) => b.name.endsWith(`@${step}`) - a.name.endsWith(`@${step}`));
  return make(
    "div",
    { class: "notice gap", role: "alert" },
    make("h2", {}, `This report has no ${kind} `, code(name)),
    make("p", {}, "The link may be to another report. Which runs a gate makes depends on its task, agent, seed and budget."),
    near.length > 0 && section("Runs like it", bullets(near.slice(0, 8).map((run) => make("a", { href: link(task, run) }, run.name)))),
    make("p", {}, make("a", { href: link(task) }, `Open ${task.name}`)),
  );
}

const inGridOrder = (task) => [...new Set(task.groups.flatMap(cellsOf).map((cell) => cell.run))];
const tour = (order) => data.tasks.flatMap((task) => order(task).map((index) => [task, task.runs[index]]));
const cellsOf = (group) => group.rows.flatMap((row) => row.cells);
const EVERY_RUN = tour(inGridOrder);
const FAILURES = tour((task) => task.failures.flatMap((failure) => failure.runs));
const placeIn = (runs) => runs.findIndex(([, run]) => run === open.run);

// It goes round, so that every run is reached from wherever one starts.
function beyond(runs, direction) {
  const place = placeIn(runs);
  const next = runs.at(place < 0 ? Math.min(direction, 0) : (place + direction) % runs.length);
  return next && link(...next);
}
