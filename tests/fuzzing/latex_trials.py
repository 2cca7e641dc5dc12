"""`scan` and `import` on damaged papers, which may cost links but never the run, and on chains of known truth."""

import io
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from fuzzing.chains import random_chain
from fuzzing.reader_trials import garbled
from fuzzing.trials import SAMPLES, Trial
from lemmacheck.checkers.budget import Budget
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem, read_text
from lemmacheck.cli.import_paper import _convert
from lemmacheck.counterexamples.search import Search
from lemmacheck.formats.latex.derivations.consistency import Vocabulary
from lemmacheck.formats.latex.derivations.proposals import propose
from lemmacheck.reports.outcome import Outcome
from lemmacheck.reports.scan import html, text
from lemmacheck.reports.screen import Screen
from lemmacheck.run import scanning
from lemmacheck.run.options import Options
from lemmacheck.workers import decision

_EXCERPT = 700
_DEFINITION = re.compile(r"^\\(?:(?:re)?newcommand|def|DeclareMath|newtheorem).*\n", re.MULTILINE)
_DISPLAY = re.compile(r"\\begin\{(?:equation|align|eqnarray|lemma|theorem|proof)|\\\[|\$\$")
_ATOM = re.compile(r"\\[A-Za-z]+|[A-Za-z0-9]")
_words = str.split
_MACROS = _words(r"""
    \def\m{\m} \def\m{\m\m} \def\m#1{\m{#1#1}} \def\m{\n}\def\n{(\m)} \newcommand{\m}[9]{#9\m#1} \let\m\m
    \newcommand{\m}[1][\m]{#1} \newcommand{\m}{{ \newcommand{\m}[2]{#3^#} \def\m{\def\m{\m+}\m} \def\m{\]} \let\m=$
    \newenvironment{m}{\begin{m}}{\end{m}}\def\m{\begin{m}} \def\m{\input{paper}} \DeclarePairedDelimiter\m\m\m
    \def\m{\begin{align}} \def\m{\iffalse} \newtheorem{m}[m]{M}[m]\def\m{\begin{m}} \def\m{\end{document}}
""")
#: `@` is what is wrapped, over and over.
_NESTS = _words(r"""
    {@} (@) \left(@\right) |@| \|@\| f(@) x^{@} x_{@} \frac{1}{@} \frac{@}{@} \sqrt{@} \sqrt[@]{2} \log(@)^2 2^{@}
    \sum_{i=1}^{@}i \sum_i@ \int_0^1@dt \mathbb{E}[@] \hat{@} \text{$@$} \begin{pmatrix}@&1\end{pmatrix} @! @' -@ @+x
    \begin{cases}@&x>0\\0&\text{else}\end{cases} \max(@,1) @/a \nabla@ \frac{d}{dx}@ \langle@,v\rangle a(@)(b) @=a @9
    \begin{proof}@\end{proof} \begin{lemma}@\end{lemma} \underbrace{@}_{=1} {@\over2} \exp@ \binom{@}{9} (@)^{99}
""")
_PIECES = _words(r"""
    0 1 00 1.5 999999999 10^{99} 0^{-1} {} { } $ & \\ ^ _ ' = \le := , . \dots \infty \partial \nabla \top i e d I
    \left \right. \middle| \begin{cases} \end{cases} \begin{array} \end \frac \sqrt \sum \prod_{i=0}^{-1} \int \max_x
    \mathbb{E} \mathbb{R} \in \sim \times \cdot \otimes \circ \text{if} \quad \det \log_0 \lambda_{\max} \binom ! é ²
    ∑ \mathcal{N}(0,1) \preceq \approx \label{a} \eqref{a} \over \hat \mathbf \operatorname{} \substack ^{-1} _{ij}
""")


def sample_papers(folders):
    files = (file for folder in folders for file in sorted(Path(folder).rglob("*.tex")))
    return [paper for file in files if _DISPLAY.search(paper := file.read_text("utf-8", "replace"))]


def _excerpt(paper, random):
    """From around a display, with the paper's macros."""
    start = random.choice([found.start() for found in _DISPLAY.finditer(paper)])
    return "".join(_DEFINITION.findall(paper[:start])), paper[max(0, start - _EXCERPT // 3) : start + _EXCERPT]


def _damaged(head, body, random):
    """Mostly a symbol is replaced, which leaves the formula around it readable."""
    for _ in range(random.choice([1, 1, 2, 4])):
        first = found.start() if (found := _DISPLAY.search(body)) and random.random() < 0.8 else 0
        atom, choice = random.choice([*_ATOM.finditer(body, first)] or [re.match("", body)]), random.random()
        if choice < 0.15:
            head, new = head + random.choice(_MACROS), r"\m "
        elif choice < 0.55:
            new, nests = atom[0], random.choices(_NESTS, k=random.choice([1, 1, 2]))
            for _ in range(random.choice([1, 1, 1, 2, 3, 7, 12, 19, 38, 300, 5000])):
                new = random.choice(nests).replace("@", f" {new}") if len(new) < 20_000 else new
        else:
            new = " ".join(random.choices(_PIECES, k=random.choice([1, 1, 1, 2, 5])))
        body = f"{body[: atom.start()]} {new} {body[atom.end() :]}"
    return head + body


class _Scanning(Trial):
    """The product's scan, with this process in the place of its workers, so that no exception is hidden."""

    patience, may_be_slow = 8, False

    def scan(self, path, is_wanted):
        """Each suspect goes to the refuters, and each link that `is_wanted` to the provers."""
        found = []

        def links(context):
            found.extend(real_links(context))
            return found

        def screened(*_):
            vocabulary, proposals = Vocabulary(found[0].around.context) if found else None, {}
            for index, link in enumerate(found):
                with self.catching("screening a link"), suppress(InputError, RecursionError):
                    proposals[index] = propose(link, vocabulary)
            return proposals

        def decided(proposals, *_):
            outcomes = {link: self._outcome(each, is_wanted(link)) for link, each in proposals.items() if each.claim}
            return outcomes, {link: Outcome("proved") for link, each in proposals.items() if each.repaired}

        real_links = scanning.links
        with patch.multiple(scanning, links=links, screen_links=screened, _decide=decided):
            return scanning.scan_paper(path, None, Options(jobs=1, cache=False))

    def _outcome(self, proposal, is_wanted):
        with self.catching("checking a link"):
            try:
                statement = lower(problem := parse_problem(scanning._text(proposal.claim)))
            except InputError:
                self.counts["links whose claim was refused"] += 1
                return Outcome()
            if proposal.is_suspect and (hit := Search(problem, statement).run(Budget.of(0.2, 0))):
                verdict = hit.certified.judgement.verdict
                return Outcome(verdict, witness=hit.witness, evaluations=hit.evaluations)
            if is_wanted and not proposal.is_suspect:
                return decision.proof((), problem, Budget.of(1)) or Outcome()
        return Outcome()


class PaperTrial(_Scanning):
    def run(self, papers):
        if self.random.random() < 0.3:
            head, mark, body = random_chain(self.random, has_slip=False).paper.partition(r"\begin{document}")
            head += mark
        else:
            head, body = _excerpt(self.random.choices(papers, [len(paper) ** 0.5 for paper in papers])[0], self.random)
        if self.random.random() < 0.25:
            content = head.encode() + garbled(body.encode(), self.random.choice(papers).encode(), self.random)
        else:
            content = _damaged(head, body, self.random).encode()
        self.concern(content.decode(errors="replace"))
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "paper.tex")).write_bytes(content)
            with self.catching("scanning"), suppress(InputError):
                self._show(self.scan(path, lambda _: False))
            with self.catching("importing"), suppress(InputError):
                _convert(path, None, [])
                self.counts["papers imported"] += 1

    def _show(self, findings):
        self.counts["papers scanned"] += 1
        self.counts["links"] += sum(findings.counts.values())
        text.print_scan(findings, Screen(io.StringIO()))
        text.as_json(findings), html.as_html(findings)
        if errors := read_text(text.as_claims(findings)).errors:
            self.report("the file of leads cannot be read", errors[0])


class ChainTrial(_Scanning):
    def run(self):
        is_false = self.random.random() < 0.5
        chain = self._false_chain() if is_false else random_chain(self.random, has_slip=False)
        self.concern(chain.paper)
        if not is_false and any(run.rules_out("proved") for run in self.runs(chain.last, 2)):
            self.report("a law of the generator is false", chain.last.text)
        with tempfile.TemporaryDirectory() as folder, self.catching("scanning"):
            (path := Path(folder, "paper.tex")).write_text(chain.paper)
            findings = self.scan(path, lambda link: is_false and link.index == chain.links - 1)
            statuses = [step.status for derivation in findings.derivations for step in derivation.steps]
            self.counts[f"{'false' if is_false else 'true'} chains"] += 1
            self.counts["chains with a link that was not read"] += len(statuses) != chain.links or "unread" in statuses
            self.counts["false chains with a lead"] += is_false and bool(findings.leads)
            if is_false and len(statuses) == chain.links and statuses[-1] == "proved":
                self.report("a false link is proved", chain.last.text)
            if not is_false and findings.leads:
                self.report("a true chain has a lead", text.lead_fields(findings.leads[0]))

    def _false_chain(self):
        """Its last link has a value, and fails, at a sample."""
        while True:
            with suppress(InputError, KeyError, ValueError):
                lower((chain := random_chain(self.random, has_slip=True)).last)
                if any(run.complete and run.rules_out("proved") for run in self.runs(chain.last, SAMPLES)):
                    return chain
