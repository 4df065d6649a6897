// A conciv file holds both a tool's handler and its card. Each bundle gets only its own half, so
// that the card holds no server code and the component no browser code.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import * as esbuild from "esbuild";
import { loadExtensionFolders } from "./extensions.mjs";
import { isOurs } from "./modules.mjs";

/** @typedef {import("@babel/core").NodePath} NodePath */

const PACKAGE = "@conciv/extension";
const SPECIFIERS = [PACKAGE, `${PACKAGE}/client`, `${PACKAGE}/tool`];
const DEFINERS = ["defineTool", "defineExtension", "defineAttachment", "toolDefinition"];

const PAGE_FIELDS = ["Component", "Surface", "views", "theme", "connectGate", "commands", "attachments"];

/** The fields of a definition, and the calls chained on it, whose code each side does without. */
const UNUSED = {
  server: { fields: PAGE_FIELDS, calls: ["render", "client", "card"] },
  card: {
    fields: [...PAGE_FIELDS, "inputSchema", "outputSchema", "configSchema", "errors", "systemPrompt"],
    calls: ["server", "client", "card"],
  },
};

/**
 * Whether `node` is what one of the `DEFINERS` returned, perhaps with calls chained on.
 * @param {NodePath} node
 * @returns {boolean}
 */
function isDefinition(node) {
  if (node.isIdentifier()) {
    const declaration = node.scope.getBinding(node.node.name)?.path;
    return !!declaration?.isVariableDeclarator() && isDefinition(/** @type {NodePath} */ (declaration.get("init")));
  }
  if (!node.isCallExpression()) return false;
  const callee = node.get("callee");
  if (SPECIFIERS.some((from) => DEFINERS.some((name) => callee.referencesImport(from, name)))) return true;
  return callee.isMemberExpression() && isDefinition(callee.get("object"));
}

/**
 * Each unused field stays as `true`, so that the build can name it as left out.
 * @param {typeof import("@babel/core").types} types
 * @param {import("@babel/core").types.ObjectExpression} definition
 * @param {string[]} unused
 */
function emptyFields(types, definition, unused) {
  definition.properties = definition.properties.map((field) => {
    const name = Object(field).key?.name;
    return unused.includes(name) ? types.objectProperty(types.identifier(name), types.booleanLiteral(true)) : field;
  });
}

/**
 * @param {string} code JavaScript with JSX.
 * @param {string} filename
 * @param {"server" | "card"} side
 */
async function keepSide(code, filename, side) {
  const { default: babel } = await import("@babel/core");
  const { deadCodeElimination, findReferencedIdentifiers } = await import("babel-dead-code-elimination");
  /** @type {import("@babel/core").TransformOptions} */
  const options = { filename, babelrc: false, configFile: false, parserOpts: { plugins: ["jsx"] } };
  const ast = /** @type {Parameters<typeof deadCodeElimination>[0]} */ (babel.parseSync(code, options));
  const referenced = findReferencedIdentifiers(ast);
  babel.traverse(ast, {
    CallExpression(call) {
      if (!isDefinition(call)) return;
      const { callee, arguments: args } = call.node;
      if (callee.type === "MemberExpression") {
        if (UNUSED[side].calls.includes(Object(callee.property).name)) args.length = 0;
      } else if (args[0]?.type === "ObjectExpression") {
        emptyFields(babel.types, args[0], UNUSED[side].fields);
      }
    },
  });
  deadCodeElimination(ast, referenced);
  const presets = side === "card" ? [createRequire(import.meta.url).resolve("babel-preset-solid")] : [];
  return babel.transformFromAstSync(ast, code, { ...options, presets, sourceMaps: "inline" })?.code ?? "";
}

/**
 * @param {"server" | "card"} side
 * @returns {import("esbuild").Plugin}
 */
export function splitConciv(side) {
  return {
    name: "split-conciv",
    setup(build) {
      loadExtensionFolders(build);
      build.onLoad({ filter: /\.m?[jt]sx?$/ }, async ({ path: file }) => {
        const hasJsx = file.endsWith("x");
        if (isOurs(file) || (!hasJsx && file.split(path.sep).includes("node_modules"))) return undefined;
        const text = fs.readFileSync(file, "utf8");
        if (!text.includes(PACKAGE) && !(hasJsx && side === "card")) return undefined;
        const loader = /** @type {import("esbuild").Loader} */ (path.extname(file).replace(/^\.m?/, ""));
        try {
          const { code } = await esbuild.transform(text, {
            loader,
            jsx: "preserve",
            sourcemap: "inline",
            sourcefile: file,
          });
          return { contents: await keepSide(code, file, side), loader: "jsx" };
        } catch (error) {
          return { errors: Object(error).errors ?? [{ text: Object(error).message }] };
        }
      });
    },
  };
}
