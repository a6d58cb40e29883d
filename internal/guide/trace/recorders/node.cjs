// Records the project's lines that run between one test result and the next, by V8's own counters.
'use strict';
const fs = require('fs');
const path = require('path');
const { fileURLToPath } = require('url');

// Passing stretches are merged once they have cost this many milliseconds.
const PATIENCE = 2000;

const folder = process.env.PIPIT_TRACE;
const root = path.join(fs.realpathSync(fs.readFileSync(path.join(folder, 'root'), 'utf8')), path.sep);
const { appendFileSync, readFileSync } = fs; // a test may replace them
const { stringify } = JSON;
const sources = new Map();
const session = new (require('inspector').Session)();
let spent = 0;

// sourceOf returns a script's file and where the code of each line starts, or null if it is not ours as written.
function sourceOf(script) {
  if (!sources.has(script.url)) {
    let source = null;
    const file = script.url.startsWith('file:') ? fileURLToPath(script.url) : script.url;
    if (file.startsWith(root) && !file.includes('node_modules') && fs.existsSync(file)) {
      const text = readFileSync(file, 'utf8');
      let offset = 0;
      const starts = text.split('\n').map((line) => (offset += line.length + 1) - line.trimStart().length - 1);
      // A runner that compiles the file has moved its lines.
      if (Math.abs(script.functions[0].ranges[0].endOffset - text.length) < 3) source = { file, starts };
    }
    sources.set(script.url, source);
  }
  return sources.get(script.url);
}

// linesOf paints each line by the innermost range that holds its start.
function linesOf(script, starts) {
  const ran = new Set();
  for (const { ranges } of script.functions) {
    if (ranges[0].startOffset === 0 && ranges[0].endOffset >= starts[starts.length - 1] - 2) continue; // the module itself
    for (const { startOffset, endOffset, count } of ranges) {
      let i = starts.findIndex((start) => start >= startOffset);
      for (; i >= 0 && starts[i] < endOffset; i++) count ? ran.add(i + 1) : ran.delete(i + 1);
    }
  }
  return [...ran];
}

function cut(failed) {
  const start = process.uptime();
  session.post('Profiler.takePreciseCoverage', (error, taken) => {
    const lines = {};
    for (const script of error ? [] : taken.result) {
      const source = sourceOf(script);
      if (source) lines[source.file] = linesOf(script, source.starts);
    }
    appendFileSync(path.join(folder, `${process.pid}.jsonl`), stringify({ failed, lines }) + '\n');
  });
  spent += 1000 * (process.uptime() - start);
}

if (require('worker_threads').isMainThread && !process.execArgv.includes('--test')) {
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.on('uncaughtExceptionMonitor', () => cut(true));
  process.on('exit', (code) => cut(code !== 0 && !process.env.NODE_TEST_CONTEXT && spent === 0));
  if (process.env.NODE_TEST_CONTEXT) {
    require('node:test').afterEach((t) => cut(Boolean(t.error)));
  } else {
    // Runners such as tape and Mocha print each result as it comes.
    const write = process.stdout.write;
    process.stdout.write = function (chunk) {
      const failed = /^(not ok |\s+\d+\) )/.test(chunk);
      if (failed ? spent < 2 * PATIENCE : /^(ok |\s+[✓✔])/.test(chunk) && spent < PATIENCE) cut(failed);
      return write.apply(this, arguments);
    };
  }
}
