// Parses YAML to a syntax tree in linear time.
import { createInputError } from "@metafactor/errors";
import {
  type Alias,
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  type Tags,
  visit,
} from "yaml";

interface SyntaxProblem {
  offset: number;
  message: string;
  remedy: string;
}

const MAX_SYNTAX_PROBLEMS = 20;

const COMPOSER_OPTIONS = {
  merge: false,
  stringKeys: true,
  // The `yaml` package's checks for `uniqueKeys` and `!!omap` are quadratic in the number of keys.
  uniqueKeys: false,
  resolveKnownTags: false,
  customTags: (tags: Tags) =>
    tags.filter((tag) => typeof tag === "string" || !tag.tag.endsWith(":omap")),
};

/**
 * Throws an input error with the syntax errors of the file `name`, or `createDepthError(line)` where
 * collections are nested well beyond `maxDepth`.
 */
export function parseYamlSyntax(
  name: string,
  text: string,
  maxDepth: number,
  createDepthError: (line: number) => Error,
) {
  // Text pasted from web pages may contain no-break spaces, which are not whitespace in YAML.
  const normalized = text.replace(/\r\n?/g, "\n").replaceAll("\u00A0", " ");
  const lineCounter = new LineCounter();
  lineCounter.addNewLine(0);

  /** The composer is recursive, so depth is checked before it is given a token. */
  function* parseTokens(): Generator<CST.Token> {
    const parser = new Parser(lineCounter.addNewLine);
    let errorCount = 0;
    for (const lexeme of new Lexer().lex(normalized)) {
      for (const token of parser.next(lexeme)) {
        yield token;
        if (token.type === "error" && ++errorCount === MAX_SYNTAX_PROBLEMS) return;
      }
      // Besides the collections, the stack holds the document and the current scalar.
      if (parser.stack.length > maxDepth + 3) {
        throw createDepthError(lineCounter.linePos(parser.offset).line);
      }
    }
    yield* parser.end();
  }

  const composer = new Composer(COMPOSER_OPTIONS);
  const [document, secondDocument] = withoutStackTraces(() =>
    composer.compose(parseTokens(), true, normalized.length).take(2).toArray(),
  );
  const tabLineIndex = normalized.split("\n").findIndex((line) => /^ *\t\s*[^\s#]/.test(line));
  if (document.errors.length > 0 && tabLineIndex >= 0) {
    const message = "This line is indented with a tab.";
    throw createInputError({
      file: name,
      line: tabLineIndex + 1,
      message,
      remedy: "Indent with spaces.",
    });
  }

  const { aliasTargets, duplicateKeys } = indexDocument(document);
  const problems: SyntaxProblem[] = document.errors
    .slice(0, MAX_SYNTAX_PROBLEMS)
    .map(({ message, pos }) => ({
      offset: pos[0],
      message: `${message.slice(0, 200)}.`,
      remedy: "Check the indentation, and put quotes around text with special characters.",
    }))
    .concat(duplicateKeys);
  if (secondDocument) {
    const message = "A second YAML document begins here.";
    const offset = secondDocument.range[0];
    problems.push({ offset, message, remedy: "Keep one analysis in a file." });
  }
  if (problems.length === 0) return { document, aliasTargets, lineCounter };
  throw createInputError(
    ...problems
      .sort((a, b) => a.offset - b.offset)
      .slice(0, MAX_SYNTAX_PROBLEMS)
      .map(({ offset, ...problem }) => {
        const { line, col: column } = lineCounter.linePos(offset);
        return { file: name, line, column, ...problem };
      }),
  );
}

/** The composer creates an `Error` for each syntax error, of which there may be one per character. */
function withoutStackTraces<Result>(compute: () => Result): Result {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return compute();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/**
 * Resolves aliases and finds duplicate keys in one traversal. `Alias.resolve` traverses once per
 * alias.
 */
function indexDocument(document: Document) {
  const anchors = new Map<string, Node>();
  const aliasTargets = new Map<Alias, Node | undefined>();
  const duplicateKeys: SyntaxProblem[] = [];
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) aliasTargets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
      if (!isMap(node)) return;
      const keys = new Set<unknown>();
      for (const { key } of node.items) {
        if (!isScalar(key)) continue;
        if (keys.has(key.value)) {
          const remedy = "Remove or rename one of them.";
          duplicateKeys.push({ offset: key.range![0], message: "This key appears twice.", remedy });
        }
        keys.add(key.value);
      }
    },
  });
  return { aliasTargets, duplicateKeys };
}
