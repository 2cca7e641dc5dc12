"""What the appendix says, read from its Markdown."""

from dataclasses import replace

import pytest
from handmade import evaluation, findings, refuted

from lemmacheck.reports.appendix import TooLong, render
from lemmacheck.reports.outcome import Outcome


def step(name="bad", encoding="verbatim", expect="refuted", kind="step", more=""):
    lines = [f'{kind} {name} "Title of {name}"', encoding and f"encoding {encoding}", "given x in real", "show x > 0"]
    return "\n".join([*lines, f"expect {expect}", more, ""])


def theorem(uses="bad", encoding="verbatim", more=""):
    return f'theorem main "The main result"\nat "Theorem 1"\nencoding {encoding}\nuses {uses}\n{more}\n'


def markdown(text, **outcomes):
    return render(findings(text, **outcomes), ".md").decode()


def section(text, title):
    return text.split(f"\n## {title}")[1].split("\n## ")[0]


def test_a_theorem_on_a_false_step_is_not_established_and_not_false():
    text = markdown(step() + theorem())
    assert "**one major objection**. Theorem 1 is not established" in text
    assert "we have not shown the statement to be false" in text
    assert "Objection 1: bad — false as stated" in section(text, "Major objections")
    assert "Theorem 1 is false" not in text


def test_a_false_theorem_is_called_false():
    text = markdown(step("main", kind="theorem", more='at "Theorem 1"\nquote "x is positive"'))
    assert "**one major objection**. Theorem 1 is false." in text
    assert "The paper says: “x is positive”" in text
    assert "not established" not in text


def test_a_theorem_that_we_proved_holds_despite_its_step():
    text = markdown(step() + theorem(more="show 1 > 0\nexpect proved"))
    assert "**one minor objection**. Theorem 1 holds, although a step of its proof fails." in text
    assert "Theorem 1 uses it, but holds all the same" in text
    assert "not established" not in text


@pytest.mark.parametrize(("kind", "rank"), [("cited", "minor"), ("lemma", "major")])
def test_a_conditional_theorem_stands_only_on_cited_results(kind, rank):
    text = step() + step("known", expect="open", kind=kind) + theorem("bad, known", more="show 1 > 0")
    text = markdown(text, main=Outcome("conditional", "certified", assumes=("known",)))
    assert f"**one {rank} objection**" in text
    assert "We proved this from `known`, which we did not prove." in text


@pytest.mark.parametrize(
    ("verdict", "words", "rank"),
    [
        ("proved", "The argument fails, but the statement holds.", "minor"),
        ("open", "does not mean that it is false", "major"),
    ],
)
def test_a_false_line_of_a_proof(verdict, words, rank):
    claims = f"lemma bad\ngiven x in real\nhave x^2 >= 0\nhave x^2 >= x\nshow x^2 > -1\nexpect {verdict}\n" + theorem()
    text = markdown(claims, **{"bad:3": Outcome("proved", "certified"), "bad:4": refuted(x="1/2")})
    objection = section(text, f"{rank.capitalize()} objections")
    assert "**Step 2 is false.** Take $x=1/2$." in objection
    assert words in objection
    assert ("Theorem 1 is not established" in text) == (verdict == "open")
    assert "the lemma is false" not in text


@pytest.mark.parametrize(("encoding", "qualifier"), [("reconstructed", "as reconstructed"), ("", "as encoded")])
def test_a_guess_is_marked_as_one(encoding, qualifier):
    text = markdown(step(encoding=encoding) + theorem())
    assert f"false {qualifier}" in text
    assert f"An objection marked “{qualifier}”" in section(text, "Summary")
    assert "As we understand the paper, Theorem 1 is not established" in text
    assert "as stated" not in text.lower()


@pytest.mark.parametrize("kind", ["step", "theorem"])
def test_a_failure_of_ours_is_no_objection_even_where_a_theorem_lists_it(kind):
    text = markdown(step(encoding="ours", kind=kind) + theorem())
    assert "**no objections**" in text
    assert "not established" not in text
    assert "it is ours, so this is no objection" in text
    assert "This statement of ours is false." in section(text, "Our own variants")


def test_a_theorem_of_ours_makes_no_objection_major():
    text = markdown(step() + theorem(encoding="ours"))
    assert "**one minor objection**" in text
    assert "No other statement that we encoded from the paper rests on it." in text


def test_major_objections_come_first():
    text = markdown(step("unused") + step(expect="vacuous") + theorem())
    assert "**one major objection and one minor one**" in text
    assert "Objection 1: bad — vacuous as stated" in section(text, "Major objections")
    assert "Objection 2: unused" in section(text, "Minor objections")


def test_repairs_are_ranked_and_a_failed_one_is_not_offered():
    tries = "".join(step(f"fix_{v}", "", v, more="repairs bad, worse") for v in ("open", "refuted", "proved"))
    text = markdown(step() + step("worse") + tries)
    first, second = section(text, "Minor objections").split("### Objection 2")
    assert first.index("**Proved repair.** *Title of fix_proved.*") < first.index("**Possible repair, not proved.**")
    assert "See `fix_proved`." in second
    assert "fix_refuted" not in first + second
    assert "This statement of ours is false." in section(text, "Further repairs")
    assert "**two minor objections**, and for each we offer a repair that is itself proved" in text


def test_the_witness_is_worked_through():
    claims = """
        def half(t) = t / 2
        def quarter(t) = half(half(t))
        step bad
          given x in real
          given f in real -> real
          assume 0 < x <= 1
          show quarter(x) > exp(x)
    """
    outcome = refuted(
        evaluation("assume", "0 < x <= 1", True, [("x", "1")]),
        evaluation("show", "quarter(x) > exp(x)", False, [("quarter(x)", "1/4"), ("exp(x)", "2.718", False)]),
        x="1",
        f="t => t^2",
    )
    text = markdown(claims, bad=outcome)
    assert r"Here $\mathrm{quarter}(t)=\mathrm{half}(\mathrm{half}(t))$ and $\mathrm{half}(t)=t/2$." in text
    assert "Take $x=1$ and $f(t)=t^{2}$." in text
    assert r"holds: it reads $0\lt1\le1$." in text
    assert r"**fails**: $\mathrm{quarter}(x)=1/4$ and $\mathrm{exp}(x)$ ≈ $2.718$." in text


def test_a_term_without_a_value_is_not_called_false():
    blame = evaluation("show", "log(1 - x) < 1", None, [("1 - x", "0")], "log(1 - x)")
    text = markdown(step(), bad=refuted(blame, verdict="ill-defined", x="1"))
    assert r"the term $\mathrm{log}(1-x)$ has no value, since $1-x=0$." in text
    assert "false" not in text


def test_proofs_name_their_assurance_axioms_and_doubts():
    outcome = Outcome("proved", "solver", axioms=("exp_tangent",), explanation=("by a tangent",), assumptions_met=False)
    text = markdown(step(expect="proved"), bad=outcome)
    assert "In outline: By a tangent." in text
    assert "The certificate trusts the solver z3, and rests on the axiom `exp_tangent`." in text
    assert "We found no input that meets its assumptions" in text
    assert "- `exp_tangent`: The exponential lies above its tangent" in section(text, "How to check")


def test_what_was_tried_and_what_was_not_read():
    outcome = Outcome(reason="the search ran out of time", learned={"sizes": "it holds for sizes 1 to 4"})
    text = markdown(step(expect="open", more="uses broken") + "lemma broken\nshow y > 0\n", bad=outcome)
    assert "It holds for sizes 1 to 4. The search ran out of time." in section(text, "What we could not decide")
    assert "It uses `broken`, which an error in our encoding kept us from checking." in text
    assert "line 8 of `paper.claims`" in section(text, "What we did not check")


@pytest.mark.parametrize("encoding", ["verbatim", "ours"])
def test_an_uncertified_suspicion_is_cast_only_on_our_own_statements(encoding):
    text = markdown(step(encoding=encoding, expect="open"), bad=Outcome(learned={"suspect": "It seems to fail."}))
    assert "seems to fail" not in text
    assert ("cast a doubt" in text) == (encoding == "ours")


@pytest.mark.parametrize("ending", [".md", ".tex", ".html", ".pdf"])
def test_no_folder_and_no_time_shows(ending):
    def run(user, seconds):
        crash = Outcome(reason=f"the search crashed (OSError: /home/{user}/cache)")
        found = findings(step() + step("other") + "lemma e\nshow y > 0", f"/home/{user}/my paper.claims", other=crash)
        return render(replace(found, seconds=seconds), ending)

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
    lengths = []
    for limit in (600, 800, 1000, 1400, 2000):
        text = render(found, ".md", limit).decode()
        lengths.append(len(text))
        assert len(text) <= limit
        assert "Theorem 1 is not established" in text
        assert "This is a short version" in text
        assert ("more objections" in text) == ("**12." not in text)
    assert lengths == sorted(set(lengths))
    assert "**1. s11 (major): false as stated.**" in text
    assert "Take $x=-1$." in text
    with pytest.raises(TooLong, match="the shortest appendix has"):
        render(found, ".md", 100)


def test_a_short_version_names_the_failing_line_of_a_proof():
    found = findings(
        "lemma bad\ngiven x in real\nhave x > 0\nshow x^2 > -1\nexpect proved", **{"bad:3": refuted(x="0")}
    )
    text = render(found, ".md", 900).decode()
    assert "proved, but a step fails" in text
    assert r"This step of the proof fails at $x=0$: $x\gt0$." in text
