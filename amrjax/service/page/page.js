// The page's jobs. Users' text enters it only through `textContent`, or escaped in a drawn figure.
const byId = (id) => document.getElementById(id);
const WAITING = {
  loading: "Loading the models…",
  compiling: "Compiling for this size of input, which happens once…",
};
let drawn = null; // The graph in the picture, as the server returned it.
let running = 0;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const warningsOf = (result) => (result.warnings ?? []).map((x) => element("p", x, "warning"));

async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(answer.detail), { line: answer.line });
  return answer;
}

async function ask(path, body) {
  const results = await post(path, body);
  const failed = results.find((x) => x.error);
  if (failed) throw new Error(failed.error);
  return results;
}

async function showStatus() {
  const health = await fetch("health").then((x) => x.json(), () => ({}));
  if (running) byId("status").textContent = WAITING[health.status] ?? "Working…";
}
setInterval(() => running && showStatus(), 700);

// Jobs run one after another, so that a slow answer never replaces a later one.
let queue = Promise.resolve();
function run(form, job) {
  const message = form.querySelector(".error");
  running += 1;
  byId("status").textContent = "Working…";
  queue = queue.then(async () => {
    message.textContent = "";
    try {
      await job();
    } catch (error) {
      const isInGraph = error.line && form.id === "edit";
      message.textContent = isInGraph ? `Line ${error.line}: ${error.message}` : error.message;
      if (isInGraph) selectLine(byId("graph"), error.line);
    }
    running -= 1;
    if (!running) byId("status").textContent = "";
  });
}

function selectLine(area, number) {
  const lines = area.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
}

async function draw(body) {
  drawn = await post("page/draw", body);
  byId("figure").innerHTML = drawn.html;
  for (const node of byId("figure").querySelectorAll(".node[data-variables]")) {
    node.setAttribute("role", "button");
    node.setAttribute("aria-label", `Edit ${node.textContent}`);
  }
  byId("graph").value = drawn.penman;
  byId("download-svg").disabled = byId("download-penman").disabled = false;
}

async function generate() {
  const [result] = await ask("generate", { graphs: [drawn.penman] });
  byId("sentence").replaceChildren(element("p", result.text, "result"), ...warningsOf(result));
}

function onSubmit(id, job) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    run(event.target, job);
  });
}

onSubmit("parse", async () => {
  for (const id of ["figure", "sentence"]) byId(id).replaceChildren();
  const [parse] = await ask("parse", { texts: [byId("text").value] });
  await draw({ graph: parse.graph, sentence: parse.sentence, spans: parse.spans, grammar: parse.grammar });
  byId("figure").prepend(...warningsOf(parse));
});

onSubmit("edit", async () => {
  byId("sentence").replaceChildren();
  await draw({ graph: byId("graph").value });
  await generate();
});

onSubmit("compare", async () => {
  byId("differences").replaceChildren();
  const parses = await ask("parse", { texts: [byId("first").value, byId("second").value] });
  const { score, differences } = await post("page/compare", { graphs: parses.map((x) => x.graph) });
  const list = element("ul", "");
  list.append(...differences.map((x) => element("li", `${x.kind}: ${x.message}`)));
  const verdict = `Smatch ${score.toFixed(1)}.${differences.length ? "" : " No difference was found."}`;
  byId("differences").append(element("p", verdict, "result"), list, ...parses.flatMap(warningsOf));
});

for (const kind of ["click", "keydown"]) {
  byId("figure").addEventListener(kind, (event) => {
    const variable = event.target.closest(".node")?.dataset.variables;
    if (!variable || (kind === "keydown" && !["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    run(byId("edit"), async () => {
      byId("sentence").replaceChildren();
      await draw({ graph: byId("graph").value, variable, edit: byId("node-edit").value });
      byId("figure").querySelector(`.node[data-variables="${CSS.escape(variable)}"]`)?.focus();
      await generate();
    });
  });
}

for (const [field, name, type] of [["svg", "graph.svg", "image/svg+xml"], ["penman", "graph.amr", "text/plain"]]) {
  byId(`download-${field}`).addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([drawn[field], "\n"], { type }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
