const FILTER_DELAY_MS = 250;
const app = document.querySelector("#app");
const find = (selector) => app.querySelector(selector);
const isCompact = () => localStorage.getItem("compact") === "true";
let tasks = [];
let filter = "";
let filterTimer;

async function request(method, path, body, onSuccess) {
  app.setAttribute("aria-busy", "true");
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`status ${response.status}`);
    onSuccess(await response.json());
    find("#error").hidden = true;
  } catch (error) {
    find("#error").textContent = `The request failed: ${error.message}`;
    find("#error").hidden = false;
  } finally {
    app.removeAttribute("aria-busy");
  }
}

function taskRow(task) {
  const row = document.createElement("li");
  const title = document.createElement("span");
  const button = document.createElement("button");
  title.textContent = task.title;
  button.textContent = task.done ? "Reopen" : "Finish";
  button.setAttribute("aria-label", `${button.textContent} ${task.title}`);
  button.onclick = () =>
    request("PATCH", `/api/tasks/${task.id}`, { done: !task.done }, (saved) => {
      Object.assign(task, saved);
      drawRows();
    });
  row.append(title, button);
  return row;
}

function drawRows() {
  if (!find("ul")) return; // a reply can arrive after the user has left the list
  const inView = tasks.filter((task) => task.done === (location.pathname === "/done"));
  const shown = inView.filter((task) => task.title.toLowerCase().includes(filter.toLowerCase()));
  find("ul").replaceChildren(...shown.map(taskRow));
  find("#count").textContent = shown.length ? `Showing ${shown.length} of ${inView.length}` : "No tasks match";
}

function showList(title, canAdd) {
  const form = `<form autocomplete="off">
    <input id="new-task" aria-label="New task" placeholder="New task" required><button>Add</button></form>`;
  find("main").innerHTML = `<h1>${title}</h1>${canAdd ? form : ""}
    <input id="filter" aria-label="Filter" placeholder="Filter" autocomplete="off">
    <ul class="${isCompact() ? "compact" : "roomy"}"></ul><p id="count"></p>`;
  find("#filter").oninput = ({ target }) => {
    clearTimeout(filterTimer);
    filterTimer = setTimeout(() => {
      filter = target.value;
      drawRows();
    }, FILTER_DELAY_MS);
  };
  find("form")?.addEventListener("submit", (event) => {
    event.preventDefault();
    request("POST", "/api/tasks", { title: find("#new-task").value }, (saved) => {
      tasks.push(saved);
      event.target.reset();
      drawRows();
    });
  });
  drawRows();
}

function showSettings() {
  find("main").innerHTML = `<h1>Settings</h1>
    <label><input type="checkbox" id="compact"> Compact rows</label><p id="density"></p>`;
  const describe = () => (find("#density").textContent = `Rows are ${isCompact() ? "compact" : "roomy"}`);
  find("#compact").checked = isCompact();
  find("#compact").onchange = ({ target }) => {
    localStorage.setItem("compact", target.checked);
    describe();
  };
  describe();
}

function route() {
  clearTimeout(filterTimer);
  filter = "";
  for (const link of app.querySelectorAll("nav a")) {
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
  if (location.pathname === "/settings") showSettings();
  else if (location.pathname === "/done") showList("Finished tasks", false);
  else showList("Open tasks", true);
  document.title = `${find("h1").textContent} - To do`;
}

find("nav").onclick = (event) => {
  if (!event.target.matches("a")) return;
  event.preventDefault();
  history.pushState(null, "", event.target.pathname);
  route();
};
addEventListener("popstate", route);
request("GET", "/api/tasks", undefined, (loaded) => {
  tasks = loaded;
  route();
});
