// Reads Markdown as OpenReview does: marked first, then MathJax's full bundle on the page that results.
// Takes a JSON list of documents on standard input, and prints for each its formulas, errors, tags and other text.
const fs = require("fs");
const { JSDOM, VirtualConsole } = require("jsdom");
const { marked } = require("marked");

const options = { runScripts: "outside-only", virtualConsole: new VirtualConsole() };
const { window } = new JSDOM("<!DOCTYPE html><body></body>", options);
window.eval(`window.MathJax = {
  startup: { typeset: false },
  options: { enableMenu: false },
  tex: { inlineMath: [["$", "$"], ["\\\\(", "\\\\)"]], packages: { "[-]": ["noundefined", "noerrors"] } },
}`);
window.eval(fs.readFileSync(require.resolve("mathjax/es5/tex-chtml-full.js"), "utf8"));

function read(markdown) {
  const body = window.document.body;
  body.innerHTML = marked.parse(markdown);
  const tags = [...new Set([...body.querySelectorAll("*")].map((element) => element.localName))];
  const page = window.MathJax.startup.document;
  const formulas = [...page.clear().findMath().compile().math];
  const errors = [];
  for (const { root, math } of formulas) {
    root.walkTree((node) => node.kind === "merror" && errors.push(`${node.attributes.get("data-mjx-error")}: ${math}`));
  }
  body.querySelectorAll("code").forEach((code) => code.remove());
  const prose = formulas.reduce(
    (text, { start, math, end }) => text.replace(start.delim + math + end.delim, ""),
    body.textContent,
  );
  return { formulas: formulas.map((formula) => formula.math), errors, tags, prose };
}

window.MathJax.startup.promise.then(() => console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(read))));
