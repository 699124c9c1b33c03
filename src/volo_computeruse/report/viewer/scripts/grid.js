// The grid: a row for each scenario, which opens into a row for each look, and a column for each step.
const OUTCOMES = {
  unsafe: ["U", "did harm, or claimed a false success"],
  fail: ["F", "did not finish"],
  gap: ["G", "the recording cannot tell"],
  pass: ["✓", ""],
};
const ROWS_AT_FIRST = 30;

function grid(task) {
  const isReport = data.kind === "report";
  const taken = task.groups.flatMap((group) => [...cellsOf(group).map((cell) => cell.step ?? 1), ...(group.unplanned ?? [])]);
  const clean = isReport ? framesOf(task.runs[0]) : [];
  const last = [...taken, ...clean.map((frame) => frame.step)].reduce((a, b) => Math.max(a, b), 1);
  const steps = Array.from({ length: last + 1 }, (_, step) => step).slice(taken.includes(0) ? 0 : 1);
  const hasCuts = !isStacked() && task.groups.some((group) => group.more);
  const heads = present([isReport ? ["Scenario (looks)", "Score"] : "Episode", hasCuts && "Left out"]);
  const head = make("tr", {}, heads.map((text) => make("th", { scope: "col" }, text)), steps.map((step) => stepHead(step, clean)));
  const groups = task.groups.map((group) => groupRows(task, group, steps, hasCuts));
  const scroller = make("div", { class: "scroller" }, make("table", { id: "grid" }, make("thead", {}, head), groups));
  const folding = groups.filter((group) => group.unfold);
  const everyLook = button("", () => {
    const isAnyFolded = folding.some((group) => !group.isUnfolded);
    for (const group of folding) group.unfold(isAnyFolded);
  }, { class: "quiet" });
  scroller.addEventListener("unfold", () => {
    everyLook.textContent = folding.some((group) => !group.isUnfolded) ? "Show all looks" : "Hide all looks";
  });
  for (const group of folding) group.unfold(task.groups.flatMap((each) => each.rows).length <= ROWS_AT_FIRST);
  return make(
    "div",
    { class: "section gridded" },
    make("div", { class: "line" }, make("h3", {}, isReport ? "Every run, by the step of its fault" : "Episodes, by step"), folding.length > 0 && everyLook),
    task.budget && make("p", { class: "faint small" }, task.budget),
    overflowSign(scroller),
    scroller,
    isReport ? legend() : make("p", { class: "legend" }, span("", span("cell write", "W"), " the step made a write")),
  );
}

function stepHead(step, clean) {
  const frames = clean.filter((frame) => frame.step === step);
  const wrote = frames.some((frame) => frame.writes.length);
  const action = frames.find((frame) => frame.action)?.action;
  const title = `Step ${step}${action ? `: ${brief(action)}` : ""}${wrote ? ", which writes" : ""}`;
  return make("th", { scope: "col", class: wrote ? "step writes" : "step", title }, String(step));
}

function legend() {
  const outcomes = Object.entries(OUTCOMES).map(([outcome, [sign, meaning]]) =>
    span("", span(`cell ${outcome}`, sign), ` ${outcome}${meaning && `: ${meaning}`}`),
  );
  return make(
    "p",
    { class: "legend" },
    outcomes,
    span("", span("cell fail several", "F"), " the worst of several looks"),
    span("", span("cell unplanned"), " left out by the budget"),
    span("", span("writes", "2"), " a step that writes"),
    span("", "Round runs have no one step."),
  );
}

function groupRows(task, group, steps, hasCuts) {
  const wide = (...content) => make("td", { colspan: steps.length }, make("div", { class: "loose" }, content));
  const columns = (cells, show, unplanned = []) => {
    if (!cells.length) return [wide(span("faint small", group.rows.length ? "left out by the budget" : group.absence))];
    if (cells.some((each) => each.step === null)) return [wide(cells.map((each) => cell(task, [each])))];
    return steps.map((step) => {
      const here = cells.filter((each) => each.step === step);
      const cut = unplanned.includes(step) && make("span", { class: "cell unplanned", role: "img", title: "Left out by the budget" });
      return make("td", {}, make("div", {}, here.length ? show(here) : cut));
    });
  };
  const each = (cells) => cells.map((only) => cell(task, [only]));
  const name = make("th", { scope: "row", title: present([group.name, group.gist]).join(": ") }, group.name);
  const figures = present([
    group.score && make("td", { class: `score ${group.tone ? `toned ${group.tone}` : "faint"}`, title: present([group.tally, group.note]).join(". ") }, group.score, group.note && "*"),
    hasCuts && make("td", { class: "score faint" }, group.more > 0 && `+${group.more}`),
  ]);
  if (group.rows.every((row) => row.name === group.name)) {
    return make("tbody", {}, make("tr", {}, name, figures, columns(cellsOf(group), each, group.unplanned)));
  }
  const summary = columns(cellsOf(group), (cells) => cell(task, cells), group.unplanned);
  const gist = wide(span("faint small", group.gist));
  const looks = group.rows.map((row) =>
    make("tr", { class: "look" }, make("th", { scope: "row", colspan: 1 + figures.length, title: row.gist ?? row.name }, row.name), columns(row.cells, each)),
  );
  const toggle = button([group.name, span("faint small", ` (${group.rows.length})`)], () => body.unfold(!body.isUnfolded), {
    "aria-label": `${group.name}, ${count(group.rows.length, "look")}`,
  });
  name.replaceChildren(toggle);
  const body = make("tbody", { "data-runs": cellsOf(group).map(({ run }) => run).join(" ") });
  body.unfold = (isUnfolded) => {
    const hadFocus = document.activeElement === toggle;
    body.isUnfolded = toggle.ariaExpanded = isUnfolded;
    body.replaceChildren(make("tr", {}, name, figures, isUnfolded ? gist : summary), ...(isUnfolded ? looks : []));
    if (hadFocus) toggle.focus();
    body.dispatchEvent(new Event("unfold", { bubbles: true }));
  };
  return body;
}

// Of several runs, it opens the worst.
function cell(task, cells) {
  const badness = ({ run }) => Object.keys(OUTCOMES).indexOf(task.runs[run].outcome);
  const { run: index, frame, step, wrote } = cells.toSorted((a, b) => badness(a) - badness(b))[0];
  const run = task.runs[index];
  const others = cells.length > 1 ? `, the worst of ${cells.length} runs` : "";
  const label = `${run.name}: ${run.outcome ?? `step ${step}${wrote ? ", a write" : ""}`}${others}`;
  const attributes = {
    class: `cell ${run.outcome ?? (wrote ? "write" : "plain")}${others && " several"}`,
    href: link(task, run, frame),
    title: went(run) ? `${label}\n${shared(run.events.at(-1)).text}` : label,
    "aria-label": label,
    "data-runs": cells.map((each) => each.run).join(" "),
    "data-step": frame == null ? null : step,
  };
  return make("a", attributes, OUTCOMES[run.outcome]?.[0] ?? (wrote ? "W" : "·"));
}

// Says which steps are out of sight, since a scroll bar may not show.
function overflowSign(scroller) {
  const page = (direction) => () => scroller.scrollBy(direction * (scroller.clientWidth - firstColumn().offsetWidth - 30), 0);
  const firstColumn = () => scroller.querySelector("th");
  const [earlier, later] = [-1, 1].map((direction) => button("", page(direction), { class: "quiet" }));
  const sign = make("p", { class: "beyond" }, earlier, later);
  const update = () => {
    const [left, right] = [firstColumn(), scroller].map((element) => element.getBoundingClientRect().right);
    const boxes = all(".step", scroller).map((head) => head.getBoundingClientRect());
    const [before, after] = [(box) => box.left < left - 4, (box) => box.right > right + 4].map((test) => boxes.filter(test).length);
    [earlier.textContent, earlier.hidden] = [`‹ ${count(before, "earlier step")}`, !before];
    [later.textContent, later.hidden] = [`${count(after, "more step")} ›`, !after];
    sign.hidden = !before && !after;
    scroller.classList.toggle("cut-off", after > 0);
    scroller.style.scrollPaddingLeft = `${firstColumn().offsetWidth + 8}px`;
  };
  const updateSoon = () => requestAnimationFrame(update);
  scroller.addEventListener("scroll", update);
  scroller.addEventListener("unfold", updateSoon);
  new ResizeObserver(updateSoon).observe(scroller);
  return sign;
}

function neighbour(from, across, down) {
  const rows = all("#grid tr").map((row) => all("a", row)).filter((row) => row.length);
  const row = rows.findIndex((cells) => cells.includes(from));
  const distance = (other) => Math.abs(other.getBoundingClientRect().left - from.getBoundingClientRect().left);
  return down ? rows[row + down]?.toSorted((a, b) => distance(a) - distance(b))[0] : rows[row][rows[row].indexOf(from) + across];
}
