// The status page. It holds no data: its script fetches that, and writes it only as text.
#pragma once

namespace bowhead {

inline constexpr char kPageHtml[] = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Bowhead</title>
<link rel="icon" href="data:,">
<style>
  :root { color-scheme: light dark; --faint: #8883; }
  body { font: 15px/1.45 system-ui, sans-serif; max-width: 1160px; margin: 0 auto; padding: 20px; }
  header { display: flex; flex-wrap: wrap; gap: 6px 14px; align-items: baseline; }
  h1 { font-size: 22px; margin: 0; }
  h2 { font-size: 16px; margin: 26px 0 8px; }
  #state { padding: 2px 10px; border-radius: 12px; color: #fff; background: #b3261e; }
  #state.ready { background: #1a7f37; }
  #about, dt, th, footer { opacity: .7; font-weight: normal; }
  dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(165px, 1fr)); gap: 10px; }
  dl div { border: 1px solid var(--faint); border-radius: 8px; padding: 8px 12px; }
  dd { margin: 0; font-size: 21px; overflow-wrap: anywhere; }
  dd, td { font-variant-numeric: tabular-nums; }
  table { border-collapse: collapse; }
  th, td { text-align: left; padding: 4px 32px 4px 0; border-bottom: 1px solid var(--faint); }
  #dag svg { max-width: 100%; height: auto; }
  footer { margin-top: 26px; }
</style>
<header>
  <h1 id="title">Bowhead</h1><span id="state" role="status">connecting</span><span id="about"></span>
  <label><input type="checkbox" id="paused"> pause</label>
</header>
<dl id="figures"></dl>
<p id="schedule"></p>
<h2>Newest rounds</h2>
<div id="dag"></div>
<h2>Peers</h2>
<table>
  <thead><tr><th>Validator<th>Link<th>Round<th>Commit, as last reported<th>Notes</thead>
  <tbody id="peers"></tbody>
</table>
<section id="consumer-section" hidden>
  <h2>Consumers</h2>
  <table><thead><tr><th>Name<th>Acknowledged</thead><tbody id="consumers"></tbody></table>
</section>
<footer><a href="metrics">metrics</a> · <a href="status.json">status.json</a> ·
  <a href="dag.svg">dag.svg</a></footer>
<script src="page.js"></script>
</html>
)html";

inline constexpr char kPageScript[] = R"js("use strict";
const byId = (id) => document.getElementById(id);
const count = (number) => Math.round(number).toLocaleString("en");
const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
let previous = null;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function fillTable(id, rows) {
  byId(id).replaceChildren(...rows.map((row) => element("tr", ...row.map((x) => element("td", x)))));
}

function showState(text, ready) {
  byId("state").textContent = text;
  byId("state").className = ready ? "ready" : "";
}

function show(status) {
  const now = performance.now() / 1000;
  const rate = (key) =>
    previous ? count(Math.max(0, status[key] - previous[key]) / (now - previous.now)) : "–";
  document.title = byId("title").textContent = `Bowhead validator ${status.validator}`;
  const unready = status.phase === "running" ? "not committing" : status.phase;
  showState(status.ready ? "ready" : unready, status.ready);
  byId("about").textContent = `${status.rule} · chain ${status.chain_id.slice(0, 16)}`;
  byId("schedule").textContent = status.schedule_reason && `Schedule: ${status.schedule_reason}`;
  byId("figures").replaceChildren(...Object.entries({
    "Round": count(status.round),
    "Commit": count(status.commit_index),
    "Transactions/s": rate("transactions"),
    "Rounds/s": rate("round"),
    "Leaders": count(status.leaders),
    "Mempool": mebibytes(status.mempool_bytes),
    "Floor": count(status.floor),
    "Horizon": count(status.horizon),
    "First commit held": count(status.first_commit_index),
    "Store": mebibytes(status.store_bytes),
    "Skips sent": count(status.skips_sent),
    "Equivocators": status.equivocators.join(", ") || "none",
  }).map(([name, value]) => element("div", element("dt", name), element("dd", value))));

  const notes = { equivocators: "equivocated", out_of_rotation: "not leading", waiting_for: "awaited" };
  fillTable("peers", status.peers.map((peer) => [
    peer.validator, peer.connected ? "up" : "down", count(peer.round), count(peer.commit_index),
    Object.keys(notes).filter((key) => status[key].includes(peer.validator))
      .map((key) => notes[key]).join(", "),
  ]));
  fillTable("consumers", status.consumers.map((one) => [one.name, count(one.acknowledged)]));
  byId("consumer-section").hidden = status.consumers.length === 0;
  previous = { ...status, now };
}

async function get(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(5000) });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

async function refresh() {
  try {
    if (!byId("paused").checked && !(document.hidden && previous)) {
      show(JSON.parse(await get("status.json")));
      const picture = new DOMParser().parseFromString(await get("dag.svg"), "image/svg+xml");
      byId("dag").replaceChildren(picture.documentElement);
    }
  } catch (error) {
    showState(`unreachable: ${error.message}`, false);
  }
  setTimeout(refresh, 1000);
}
refresh();
)js";

}  // namespace bowhead
