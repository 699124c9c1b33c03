// The left pane: the tasks, and the open task's failures and grid.
const CHANGE_TONES = { "Gate weakened": "gap", "Newly failing": "fail", "Newly passing": "pass" };
const FIRST_FAILURES = 4; // as in grid.css

function showSuite() {
  const change = ({ kind, text, details }) => {
    const line = make("div", { class: "line" }, badge(CHANGE_TONES[kind] ?? "", kind), text);
    return make("li", {}, line, details.length > 0 && make("pre", {}, details.join("\n")));
  };
  const tasks = data.tasks.map((task, index) => {
    const failed = task.runs.filter(went).length;
    const extent = span("faint", failed ? `${failed} of ${task.runs.length} did not pass` : "all passed");
    const entry = make("a", { class: "line", href: link(task), "data-task": index }, badge(task.verdict), task.name, extent);
    return make("li", {}, entry);
  });
  const filter = make("input", { type: "search", placeholder: `Filter ${tasks.length} tasks`, "aria-label": "Filter tasks" });
  filter.oninput = () => {
    for (const item of tasks) item.hidden = !item.textContent.toLowerCase().includes(filter.value.toLowerCase());
  };
  fill(
    "#suite",
    data.changes && [
      make("h2", { class: "label" }, "Against the baseline"),
      data.changes.length ? make("ul", { class: "list", tabindex: 0 }, data.changes.map(change)) : make("p", {}, "Nothing changed."),
    ],
    tasks.length > 6 && filter,
    tasks.length > 1 && make("ul", { class: "list", "aria-label": "Tasks" }, tasks),
  );
}

function showTask(task) {
  const listed = (heading, lines) => lines.length > 0 && section(heading, bullets(lines.map(withCode)));
  const reasons = listed("Why it does not ship", task.reasons);
  fill(
    "#task",
    make("div", {}, make("h2", { class: "line" }, task.name, badge(task.verdict)), span("faint", task.detail)),
    task.failures.length > 0 ? failureList(task) : reasons,
    task.remarks.map((remark) => make("p", {}, remark)),
    grid(task),
    task.failures.length > 0 && reasons,
    listed("What was not tried", task.untried),
  );
}

function failureList(task) {
  const items = task.failures.map(({ outcome, text, runs }) => {
    const target = { class: "line", href: link(task, task.runs[runs[0]]), "data-runs": runs.join(" ") };
    return make("li", {}, make("a", target, badge(outcome), span("", text), span("faint", count(runs.length, "run"))));
  });
  const list = make("ul", { class: "failures short" }, items);
  const showAll = () => {
    list.classList.remove("short");
    items[FIRST_FAILURES].firstChild.focus();
    more.remove();
  };
  const more = items.length > FIRST_FAILURES && button(`Show all ${items.length} kinds`, showAll, { class: "quiet" });
  return section("What went wrong", list, more);
}
