"""What the appendix says, read from its Markdown."""

from dataclasses import replace

import pytest
from handmade import evaluation, findings, refuted

from lemmacheck.reports.appendix import TooLong, render
from lemmacheck.reports.outcome import Outcome


def step(name="bad", encoding="verbatim", expect="refuted", kind="step", more=""):
    lines = [f'{kind} {name} "Title {name}"', encoding and f"encoding {encoding}", "given x in real", "show x > 0"]
    return "\n".join([*lines, f"expect {expect}", more, ""])


def theorem(uses="bad", encoding="verbatim", more=""):
    return f'theorem main "The main result"\nat "Theorem 1"\nencoding {encoding}\n{uses and "uses "}{uses}\n{more}\n'


def markdown(text, full=False, **outcomes):
    return render(findings(text, **outcomes), ".md", full=full).decode()


def section(text, title):
    return text.split(f"\n## {title}")[1].split("\n## ")[0]


def headings(text):
    return [line[4:].split(" — ")[0] for line in section(text, "Objections").splitlines() if line.startswith("### ")]


# Standing


def test_a_theorem_on_a_false_step_is_not_established_and_not_false():
    text = markdown(step() + theorem())
    assert "**one major objection**. Theorem 1 is not established" in text
    assert "we have not shown the statement to be false" in text
    assert "Objection 1 (major): Title bad — false as stated" in text
    assert "| Theorem 1 | The main result | **not established** (objection 1) |" in text
    assert "Theorem 1 is false" not in text


def test_a_false_theorem_is_called_false():
    text = markdown(step("main", kind="theorem", more='at "Theorem 1"\nquote "$x$ is positive"'))
    assert "**one major objection**. Theorem 1 is false." in text
    assert "> **The paper says.** $x$ is positive\n\n> **Our transcription.** Let $x" in text
    assert "not established" not in text


def test_a_theorem_that_we_proved_holds_despite_its_step():
    text = markdown(step() + theorem(more="show 1 > 0\nexpect proved"))
    assert "**one minor objection**. Theorem 1 holds, although a step of its proof fails." in text
    assert "Theorem 1 uses it, but we proved it without." in text
    assert "not established" not in text


@pytest.mark.parametrize(("kind", "rank"), [("cited", "minor"), ("lemma", "major")])
def test_a_conditional_theorem_stands_only_on_cited_results(kind, rank):
    text = step() + step("known", expect="open", kind=kind) + theorem("bad, known", more="show 1 > 0")
    text = markdown(text, main=Outcome("conditional", "certified", assumes=("known",)))
    assert f"**one {rank} objection**" in text
    assert "assuming “Title known”" in text


@pytest.mark.parametrize(
    "others",
    [
        theorem(""),
        theorem("good") + step("good", expect="proved"),
        theorem("only middle") + "lemma middle\n",
        theorem("only good") + step("good", expect="proved") + "theorem unread\nshow y > 0\n",
        "",
    ],
    ids=["no uses", "guessed uses", "a lemma with no uses", "a theorem with an error", "no theorem"],
)
def test_nothing_is_minor_or_unaffected_unless_the_dependencies_are_known(others):
    text = markdown(step() + others)
    assert "We raise **one objection**." in text
    assert "minor" not in text
    assert "The standing of Theorem 1 is unknown" in text or "we do not know which results rest on it" in text
    assert ("unaffected" in text) == ("unread" in others)


def test_known_dependencies_clear_a_theorem():
    text = markdown(step() + theorem("only middle") + "lemma middle\nuses only good\n" + step("good", expect="proved"))
    assert "**one minor objection**. Theorem 1 is unaffected." in text


@pytest.mark.parametrize(("verdict", "rank"), [("proved", "minor"), ("open", "major")])
def test_a_false_line_of_a_proof(verdict, rank):
    claims = f"lemma bad\ngiven x in real\nhave x^2 >= 0\nhave x^2 >= x\nshow x^2 > -1\nexpect {verdict}\n" + theorem()
    text = markdown(claims, **{"bad:3": Outcome("proved", "certified"), "bad:4": refuted(x="1/2")})
    assert f"Objection 1 ({rank})" in text
    assert "**A step of the proof.** $x^{2}\\ge x$.\n\n**Counterexample.** Take $x=1/2$." in text
    assert ("proved, but a step fails" in text) == (verdict == "proved")
    assert ("Theorem 1 is not established" in text) == (verdict == "open")


@pytest.mark.parametrize(("encoding", "qualifier"), [("reconstructed", "as reconstructed"), ("", "as encoded")])
def test_a_guess_is_marked_as_one(encoding, qualifier):
    text = markdown(step(encoding=encoding) + theorem())
    assert f"false {qualifier}" in text
    assert f"An objection marked “{qualifier}”" in text
    assert "As we understand the paper, Theorem 1 is not established" in text
    assert "as stated" not in text.lower()


def test_a_result_that_was_never_encoded_is_not_our_encoding():
    text = markdown('theorem main\nat "Theorem 1"\nquote "It works."', full=True)
    assert "It works." in section(text, "What we did not encode")
    assert "our encoding" not in text.lower()


def test_a_step_is_not_taken_for_the_theorem_that_it_is_in():
    text = markdown(theorem("good") + step("good", expect="proved", more='at "Theorem 1"'))
    assert "| Part of Theorem 1 | Title good | **proved** |" in text


@pytest.mark.parametrize("kind", ["step", "theorem"])
def test_a_failure_of_ours_is_no_objection_even_where_a_theorem_lists_it(kind):
    text = markdown(step(encoding="ours", kind=kind) + theorem(), full=True)
    assert "**no objections**" in text
    assert "not established" not in text
    assert "A failure of ours is no objection to the paper." in text
    assert "### Title bad — false" in section(text, "Our own variants")


def test_the_verdict_names_a_lemma_where_no_theorem_is_known_to_be_touched():
    text = markdown(step() + 'lemma middle\nat "Lemma 2"\nuses bad\n' + theorem(""))
    assert "Lemma 2 is not established" in text
    assert "The standing of Theorem 1 is unknown" in text


def test_a_theorem_of_ours_makes_no_objection_major():
    assert "**one objection**" in markdown(step() + theorem(encoding="ours"))


# Objections


def test_major_objections_come_first():
    text = markdown(step("typo", more="note minor") + step("unused") + step(expect="vacuous") + theorem())
    assert "**three objections, of which one is major and one is minor**" in text
    assert headings(text) == [
        "Objection 1 (major): Title bad",
        "Objection 2: Title unused",
        "Objection 3 (minor): Title typo",
    ]


@pytest.mark.parametrize(
    ("first", "second", "more", "count"),
    [
        ("", "", "", 2),
        ("", "note with a", "", 1),
        ("note with b", "note with a", "", 1),
        ("", "uses a", "", 1),
        ('at "Eq. (3)"', 'at "Eq. (3)"', "", 1),
        ('at "Proof of Lemma 3"', 'at "Proof of Lemma 3"', "", 2),
        ("", "", step("fix", "ours", "proved", more="repairs a, b"), 1),
        ('at "Eq. (3)"\nnote minor', 'at "Eq. (3)"', "", 2),
        ("", "", step("c", more="uses a, b"), 3),
    ],
)
def test_failures_with_one_cause_are_one_objection(first, second, more, count):
    text = markdown(step("a", more=first) + step("b", more=second) + more, a=refuted(x="-1"), b=refuted(x="-2"))
    assert len(headings(text)) == count
    assert "Take $x=-1$." in text
    assert "Take $x=-2$." in text


def test_the_referee_sets_the_weight_and_the_wording():
    lead = r'note minor "A slip: $x_1 \geq 0$ is meant, as in \cite{a} or $\foo$."'
    text = markdown(step("other", more="note with bad") + step(more=lead) + theorem())
    assert headings(text) == ["Objection 1 (minor): Title bad"]
    assert r"A slip: $x _ {1}\ge0$ is meant, as in `\`cite{a} or `$\`foo`$`." in text
    assert "Theorem 1 is not established" in text


def test_repairs_are_ranked_and_a_failed_one_is_not_offered():
    claims = step() + "".join(step(v, "", v, more="repairs bad") for v in ("open", "refuted", "proved"))
    short, whole = (section(markdown(claims, full), "Objections") for full in (False, True))
    assert "**Proved repair.** *Title proved.*" in short
    assert "Title open" not in short
    assert whole.index("**Proved repair.**") < whole.index("**Possible repair, not proved.** *Title open.*")
    assert "Title refuted" not in whole


# Evidence


def test_the_witness_is_worked_through():
    claims = """
        def half(t) = t / 2
        def quarter(t) = half(half(t))
        step bad
          given x in real
          given f in real -> real
          assume 0 < half(x) <= 1
          assume f is continuous
          show quarter(x) > exp(x)
    """
    outcome = refuted(
        evaluation("assume", "0 < half(x) <= 1", True, [("half(x)", "1/2")]),
        evaluation("assume", "f is continuous", True, because=["f is lipschitz(1)"]),
        evaluation("show", "quarter(x) > exp(x)", False, [("quarter(x)", "1/4"), ("exp(x)", "2.718", False)]),
        x="1",
        f="t => t",
    )
    text = markdown(claims, bad=outcome)
    assert r"Here $\mathrm{quarter}(t)=\mathrm{half}(\mathrm{half}(t))$ and $\mathrm{half}(t)=t/2$." in text
    assert r"Take $x=1$ and $f(t)=t$. The assumptions hold: $\mathrm{half}(x)=1/2$; " in text
    assert r"$f\ \text{is continuous}$, since $f\ \text{is}\ 1\text{-Lipschitz}$." in text
    assert r"**fails**: $\mathrm{quarter}(x)=1/4$ and $\mathrm{exp}(x)$ ≈ $2.718$." in text


def test_a_false_forall_shows_its_point():
    false = evaluation("show", "forall k in 1..8: k^2 <= 10", False, [("k^2", "16")], None, "k^2 <= 10", [("k", "4")])
    text = markdown("step bad\nshow forall k in 1..8: k^2 <= 10", bad=refuted(false))
    assert r"The conclusion **fails** at $k=4$: $k^{2}=16$, so it would read $16\le10$." in text


def test_a_term_without_a_value_is_not_called_false():
    blame = evaluation("show", "log(1 - x) < 1", None, [("1 - x", "0")], "log(1 - x)")
    text = markdown(step(), bad=refuted(blame, verdict="ill-defined", x="1"))
    assert r"The term $\mathrm{log}(1-x)$ has no value, since $1-x=0$." in text
    assert "false" not in text


@pytest.mark.parametrize(
    ("clauses", "words"),
    [
        ("given A in real^(2, 2)\nshow trace(exp(A)) > 0", r"$\mathrm{exp}(A)$ is taken entry by entry"),
        ("given A in real^(2, 2)\nshow trace(twice(A @ A)) > 0", r"$\mathrm{exp}(2M)$ is taken entry by entry"),
        ("given u in real^2\nshow outer(u, u) >= 0", "and not in the semidefinite order"),
        ("given u, v in real^2\nshow sum(u * v) > 0", "$uv$ is taken entry by entry"),
        ("given u in real^2\nshow sum(u^2) > 0", "$u^{2}$ is taken entry by entry"),
        ("given A in real^(2, 2)\nshow det(A + 1) > trace(1 / A)", "$A+1$ and $1/A$ are taken entry by entry"),
        ("given u, v in real^2\nshow u < v", "is meant at every entry"),
        ("given A in real^(2, 2)\nshow A / 2 + A != 2 * A", ""),
        ("given f in real^(2, 2) -> real\nshow f is lipschitz(1)", "matrices have the Frobenius norm"),
        ("show (A => trace(A)) is lipschitz(1) on real^(2, 2)", "matrices have the Frobenius norm"),
        ("given A, B in graphs(4)\nshow wl_equivalent(A, B, 2)", "the folklore Weisfeiler–Leman test"),
        ("given A in real^(2, 2)\nshow exp(A[1, 2]) + twice(trace(A)) >= dot(A[1], A @ A[2])", ""),
        ("given f in real^2 -> real\nshow f is lipschitz(1)", ""),
        ("given u, v in real^3\nshow (u × v) · u > 0", ""),
    ],
)
def test_conventions_are_spelled_out(clauses, words):
    text = markdown(f"def twice(M) = exp(2 * M)\nstep bad\n{clauses}\nexpect refuted")
    assert words in text
    assert ("By our convention" in text) == bool(words)


# Short and full


def test_reservations_are_always_given_and_proofs_only_in_full():
    outcome = Outcome(
        "proved", "solver", axioms=("exp_tangent",), explanation=("by a tangent at `x^2`",), assumptions_met=False
    )
    short, whole = (markdown(step(expect="proved"), full, bad=outcome) for full in (False, True))
    assert "**proved** (trusting z3; we found no input that meets its assumptions)" in short
    assert "tangent" not in short
    assert "**In outline.** By a tangent at $x^{2}$." in whole
    assert "axiom 1" in section(whole, "What we proved")
    assert "1. The exponential lies above its tangent" in section(whole, "How to check")
    assert "exp_tangent" not in whole


def test_many_claims_share_their_rows():
    text = markdown("".join(step(f"s{k}", expect="proved") for k in range(400)) + theorem("s1"))
    assert "| 400 statements |" in text
    assert len(text) < 2000


def test_what_was_tried_and_what_was_not_read():
    outcome = Outcome(reason="the search ran out of time", learned={"sizes": "it holds for sizes 1 to 4"})
    text = markdown(step(expect="open", more="uses broken") + "lemma broken\nshow y > 0\n", full=True, bad=outcome)
    assert "It holds for sizes 1 to 4." in section(text, "What we could not decide")
    assert "**Premises that an error of ours left unchecked.** `broken`." in text
    assert "line 8 of `paper.claims`" in section(text, "What we checked, and what we did not")


@pytest.mark.parametrize("encoding", ["verbatim", "ours"])
def test_an_uncertified_suspicion_is_cast_only_on_our_own_statements(encoding):
    suspect = Outcome(learned={"suspect": "It seems to fail."})
    text = markdown(step(encoding=encoding, expect="open"), full=True, bad=suspect)
    assert "seems to fail" not in text
    assert ("cast a doubt" in text) == (encoding == "ours")


@pytest.mark.parametrize("ending", [".md", ".tex", ".html", ".pdf"])
def test_no_folder_and_no_time_shows(ending):
    def run(user, seconds):
        crash = Outcome(reason=f"the search crashed (OSError: /home/{user}/cache)")
        found = findings(step() + step("other") + "lemma e\nshow y > 0", f"/home/{user}/my paper.claims", other=crash)
        return render(replace(found, seconds=seconds), ending, full=True)

    assert run("alice", 1.0) == run("bob", 2.0)


def test_the_replay_command_and_the_hash():
    found = findings(step(), "/tmp/my paper.claims")
    text = render(found, ".md").decode()
    assert "    lemmacheck check 'my paper.claims' --timeout 10 --certificates certificates\n" in text
    assert found.documents[0].sha256 in text
    assert f"lemmacheck {found.version}" in text


def test_shortening_gives_up_detail_gradually_and_keeps_the_verdict():
    found = findings("".join(step(f"s{k}") for k in range(12)) + theorem("s11"), s11=refuted(x="-1"))
    whole = render(found, ".md").decode()
    assert render(found, ".md", len(whole)).decode() == whole
    assert render(found, ".md", len(whole), full=True).decode() == whole
    lengths = []
    for limit in (700, 850, 1000, 1500, 2000):
        text = render(found, ".md", limit).decode()
        lengths.append(len(text))
        assert len(text) <= limit
        assert "Theorem 1 is not established" in text
        assert "This is a short version" in text
        assert ("more objection" in text) == ("Objection 12" not in text)
    assert lengths == sorted(set(lengths))
    assert "Objection 1 (major): Title s11 — **false as stated**." in text
    assert "Take $x=-1$." in text
    with pytest.raises(TooLong, match="the shortest appendix has"):
        render(found, ".md", 100)


def test_a_short_version_names_the_failing_line_of_a_proof():
    found = findings(
        "lemma bad\ngiven x in real\nhave x > 0\nshow x^2 > -1\nexpect proved", **{"bad:3": refuted(x="0")}
    )
    text = render(found, ".md", 750).decode()
    assert "This is a short version" in text
    assert "proved, but a step fails" in text
    assert "**A step of the proof.** $x\\gt0$.\n\n**Counterexample.** Take $x=0$." in text


def test_a_result_without_a_title_is_described_by_its_quote():
    quote = r"Every $f \in L^1$ is bounded, since \[ |f| \le 1 \]"
    text = markdown(f'theorem main\nat "Theorem 1"\nquote "{quote}"\n')
    assert r"| Theorem 1 | “Every $f\in L^{1}$ is bounded, since …” |" in text


def test_consequences_that_all_objections_share_are_said_once():
    text = markdown(step("one") + step("two") + theorem("one, two"))
    assert text.count("rests on each of the statements below.") == 1
    assert "Consequences" not in text


def test_an_instance_is_not_passed_off_as_the_reason():
    failed = evaluation("show", "exists x in real: x^2 < 0", False, instance=[("x", "1")])
    text = markdown(step(), bad=refuted(failed))
    assert "**fails**, whatever is chosen. For instance, it fails with $x=1$." in text
