// A conciv file holds both a tool's handler and its card. Each bundle gets only its own half, so
// that the card holds no server code and the component no browser code.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import * as esbuild from "esbuild";
import { isOurs } from "./modules.mjs";

/** @typedef {import("@babel/core").NodePath} NodePath */

const SCHEMAS = ["inputSchema", "outputSchema", "configSchema"];

/**
 * Whether `node` is what `defineTool` or `defineExtension` returned, perhaps with calls chained on.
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
  if (["defineTool", "defineExtension"].some((name) => callee.referencesImport("@conciv/extension", name))) return true;
  return callee.isMemberExpression() && isDefinition(callee.get("object"));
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
        if (babel.types.isIdentifier(callee.property, { name: side === "card" ? "server" : "render" })) args.length = 0;
      } else if (side === "card" && args[0]?.type === "ObjectExpression") {
        args[0].properties = args[0].properties.filter((field) => !SCHEMAS.includes(Object(field).key?.name));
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
      build.onLoad({ filter: /\.m?[jt]sx?$/ }, async ({ path: file }) => {
        const hasJsx = file.endsWith("x");
        if (isOurs(file) || (!hasJsx && file.split(path.sep).includes("node_modules"))) return undefined;
        const text = fs.readFileSync(file, "utf8");
        if (!text.includes("@conciv/extension") && !(hasJsx && side === "card")) return undefined;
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
