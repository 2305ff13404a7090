// The least that the original plugin does in a hook: read state, append a line, write state.
const fs = require("fs");

const event = JSON.parse(fs.readFileSync(0, "utf8"));
const stateFile = `${process.argv[2]}/state.json`;
const state = fs.existsSync(stateFile) ? JSON.parse(fs.readFileSync(stateFile, "utf8")) : { calls: 0 };
state.calls += 1;
const line = { ts: new Date().toISOString(), session_id: event.session_id, tool_name: event.tool_name };
fs.appendFileSync(`${process.argv[2]}/events.jsonl`, `${JSON.stringify(line)}\n`);
fs.writeFileSync(stateFile, JSON.stringify(state));
