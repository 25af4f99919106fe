// Runs what dial9's viewer does before it first draws, without a browser.
// Usage: node dial9_viewer.js PARSER.js ANALYSIS.js TRACE
"use strict";

const [parserPath, analysisPath, tracePath] = process.argv.slice(2);
const parser = require(parserPath);
const analysis = require(analysisPath);

parser.parseTrace(require("fs").readFileSync(tracePath)).then((trace) => {
  const { EVENT_TYPES: types } = parser;
  const workers = new Set();
  for (const event of trace.events)
    if (event.eventType === types.PollStart) workers.add(event.workerId);
  const ids = [...workers];

  const { workerSpans, perWorker } = analysis.buildWorkerSpans(trace.events, ids, trace.maxTs);
  analysis.attachCpuSamples(trace.cpuSamples, workerSpans);
  analysis.extractLocalQueueSamples(perWorker, ids);
  analysis.buildActiveTaskTimeline(trace.taskSpawnTimes, trace.taskTerminateTimes);
  const { wakesByTask } = analysis.indexWakeEvents(trace.events);
  const delays = analysis.computeSchedulingDelays(workerSpans, ids, wakesByTask);
  analysis.filterPointsOfInterest("long-poll", workerSpans, ids, delays, trace.hasSchedWait, {});

  console.log("polls", ids.reduce((sum, id) => sum + workerSpans[id].polls.length, 0));
});
