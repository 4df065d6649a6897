// CMND tools that keep a list of tasks in the conversation's memory.

require("dotenv").config();
const yup = require("yup");
const { convertSchema } = require("@sodaru/yup-to-json-schema");

const MAX_TASKS = Number(process.env.MAX_TASKS ?? 50);

/** @typedef {{tasks?: {title: string, done: boolean}[]}} Memory */

/** @param {NonNullable<Memory["tasks"]>} tasks */
const show = (tasks) =>
  tasks.map(({ title, done }, index) => `${index + 1}. [${done ? "x" : " "}] ${title}`).join("\n") || "No tasks.";

const common = { category: "planning", subcategory: "tasks", functionType: "backend", dangerous: false };

module.exports = [
  {
    ...common,
    name: "task_add",
    description: "Adds a task to this conversation's list.",
    parameters: convertSchema(yup.object({ title: yup.string().max(200).required() })),
    associatedCommands: [{ command: "task_done", description: "Ticks the task off." }],
    rerun: "allowed",
    /** @type {(input: {title: string}, memory: Memory) => Promise<object>} */
    runCmd: async ({ title }, memory) => {
      const tasks = [...(memory.tasks ?? []), { title, done: false }];
      if (tasks.length > MAX_TASKS) throw new Error(`The list is full at ${MAX_TASKS} tasks.`);
      return { responseString: `Added task ${tasks.length}.`, memory: { ...memory, tasks } };
    },
  },
  {
    ...common,
    name: "task_done",
    description: "Ticks off a task by its number, and shows the list.",
    parameters: convertSchema(yup.object({ number: yup.number().integer().min(1).required() })),
    prerequisites: ["task_add"],
    rerun: "allowed",
    /** @type {(input: {number: number}, memory: Memory) => Promise<object>} */
    runCmd: async ({ number }, memory) => {
      const { tasks = [] } = memory;
      if (number > tasks.length) throw new Error(`There is no task ${number}.\n${show(tasks)}`);
      tasks[number - 1].done = true;
      return { responseString: show(tasks), memory };
    },
  },
  {
    ...common,
    name: "task_show",
    description: "Shows this conversation's tasks.",
    parameters: convertSchema(yup.object({})),
    rerun: "allowed",
    /** @type {(input: object, memory: Memory) => Promise<string>} */
    runCmd: async (_input, memory) => show(memory.tasks ?? []),
  },
];
