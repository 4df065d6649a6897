// Lists what the author's code reaches for, as dotted names: `process.env.TOKEN`, `node:fs.watch`.

import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import babel from "@babel/core";
import { isAuthors } from "./modules.mjs";

/**
 * @typedef {import("@babel/core").NodePath} NodePath
 * @typedef {import("@babel/core").types.Node} Node
 * @typedef {{name: string, place: string}} Use
 */

/** @param {string} specifier */
function moduleName(specifier) {
  const bare = specifier.replace(/^node:/, "");
  return bare !== "process" && isBuiltin(specifier) ? `node:${bare}` : bare;
}

/**
 * @param {string | undefined} owner
 * @param {Node} key
 * @param {boolean} isComputed
 */
function member(owner, key, isComputed) {
  if (owner && key.type === "StringLiteral") return `${owner}.${key.value}`;
  return owner && key.type === "Identifier" && !isComputed ? `${owner}.${key.name}` : undefined;
}

/**
 * Follows `node` through constants and imports to where it comes from. A parameter is its own origin.
 * @param {NodePath | null} at
 * @returns {string | undefined}
 */
function nameOf(at, depth = 0) {
  if (!at?.node || depth > 20) return undefined;
  const { node, parent, parentPath } = at;
  const via = (/** @type {string} */ key) => nameOf(/** @type {NodePath} */ (at.get(key)), depth + 1);
  switch (node.type) {
    case "Identifier": {
      const declaration = at.scope.getBinding(node.name);
      if (!declaration || declaration.kind === "param") return node.name;
      const field = Object(declaration.path.getBindingIdentifierPaths())[node.name]?.parentPath;
      return nameOf(field?.isObjectProperty() ? field : declaration.path, depth + 1);
    }
    case "MemberExpression":
    case "OptionalMemberExpression":
      return member(via("object"), node.property, node.computed);
    case "ObjectProperty":
      return parent.type === "ObjectPattern"
        ? member(nameOf(parentPath?.parentPath ?? null, depth + 1), node.key, node.computed)
        : undefined;
    case "VariableDeclarator":
      return via("init");
    case "TSAsExpression":
    case "TSNonNullExpression":
      return via("expression");
    case "CallExpression": {
      const [argument] = node.arguments;
      const isRequire = babel.types.isIdentifier(node.callee, { name: "require" });
      return isRequire && argument?.type === "StringLiteral" ? moduleName(argument.value) : undefined;
    }
    case "ImportSpecifier":
      return member(moduleName(Object(parent).source.value), node.imported, false);
    case "ImportDefaultSpecifier":
    case "ImportNamespaceSpecifier":
      return moduleName(Object(parent).source.value);
    default:
      return undefined;
  }
}

/** @param {string} file */
function parse(file) {
  /** @type {NonNullable<import("@babel/core").ParserOptions["plugins"]>} */
  const plugins = [...(/\.[cm]?ts$/.test(file) ? [] : /** @type {const} */ (["jsx"])), "typescript", "decorators"];
  try {
    const options = { babelrc: false, configFile: false, parserOpts: { plugins, errorRecovery: true } };
    return babel.parseSync(fs.readFileSync(file, "utf8"), { ...options, filename: file, sourceType: "unambiguous" });
  } catch {
    // esbuild accepted the file, so it only goes without these checks.
    return null;
  }
}

/**
 * Leaves out code that is not in the bundle, such as a card's.
 * @param {import("./job.mjs").Job} job
 * @param {import("./bundle.mjs").Bundle} bundled
 * @returns {Use[]}
 */
export function usesOf(job, { inputs, positions }) {
  const bundled = new Set(Object.values(positions.lines).flatMap((pairs) => pairs.map(([, place]) => place)));
  /** @type {Use[]} */
  const uses = [];
  for (const file of inputs.filter((input) => isAuthors(input) && /\.[cm]?[jt]sx?$/.test(input))) {
    const relative = path.relative(job.source, file);
    const add = (/** @type {NodePath} */ at, name = nameOf(at)) => {
      const start = at.node.loc?.start;
      const position = start && `:${start.line}:${start.column + 1}`;
      if (name && bundled.has(relative + position)) uses.push({ name, place: file + position });
    };
    const ast = parse(file);
    if (!ast) continue;
    babel.traverse(ast, {
      enter(at) {
        if (at.isTSType() || at.isTSInterfaceDeclaration()) at.skip();
        else if (at.isMemberExpression() || at.isOptionalMemberExpression() || at.isObjectProperty()) add(at);
        else if (at.isReferencedIdentifier())
          add(at, at.parentPath?.isUnaryExpression({ operator: "typeof" }) ? `typeof ${nameOf(at)}` : nameOf(at));
      },
    });
  }
  return uses;
}
