import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "createContextualFragment", "srcdoc", "write"];

// Paths are relative to the top of the repository, where "npm run check" runs eslint.
export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-eval": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["tests/interop/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["adapters/view/web/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error", ...markupSinks.map((property) => ({ property, message: "Results stay text: use el()." }))],
      // view.go joins the modules by dropping "import" lines and the word "export".
      "no-restricted-syntax": [
        "error",
        "ExportDefaultDeclaration",
        "ExportNamedDeclaration[declaration=null]",
        "ImportDefaultSpecifier",
        "ImportNamespaceSpecifier",
      ],
    },
  },
];
