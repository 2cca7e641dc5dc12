"""TeX's names for the symbols of mathematics, to read a paper's formulas and to write ours."""

from lemmacheck.reports.typesetting.boxes import Role, Symbol

# Of two names for a symbol, the first is the one that we write. LaTeX has it without a package, or appendix.tex does.
_NAMED: dict[Role, str] = {
    "relation": """≠ ne ≠ neq ≤ le ≤ leq ≤ leqslant ≤ leqq ≥ ge ≥ geq ≥ geqslant ≥ geqq < lt > gt ∈ in ∉ notin ∋ ni
        → to → rightarrow ⟶ longrightarrow ← leftarrow ← gets ↔ leftrightarrow ↦ mapsto ↦ longmapsto ↑ uparrow
        ↓ downarrow ↗ nearrow ↘ searrow ⟹ Longrightarrow ⟹ implies ⟺ Longleftrightarrow ⟺ iff ⇒ Rightarrow
        ⇐ Leftarrow ⇔ Leftrightarrow ≈ approx ∼ sim ≃ simeq ≅ cong ≡ equiv ≍ asymp ∝ propto ≐ doteq ≪ ll ≫ gg
        ≲ lesssim ≳ gtrsim ≜ triangleq ≺ prec ≻ succ ⪯ preceq ⪯ preccurlyeq ⪰ succeq ⪰ succcurlyeq ⊂ subset
        ⊆ subseteq ⊃ supset ⊇ supseteq ∣ mid ∥ parallel ⟂ perp ⊢ vdash ⊨ models""",
    "binary": """⋅ cdot × times ÷ div ± pm ∓ mp ∗ ast ⋆ star ∘ circ ∙ bullet ⊙ odot ⊗ otimes ⊕ oplus ⊖ ominus ∪ cup
        ∩ cap ⊔ sqcup ∖ setminus ∖ smallsetminus ∖ backslash ∧ wedge ∧ land ∨ vee ∨ lor""",
    "large": "∑ sum ∏ prod ∫ int ∮ oint ⋃ bigcup ⋂ bigcap ⨁ bigoplus ⨂ bigotimes ⋀ bigwedge ⋁ bigvee",
    "ordinary": """∀ forall ∃ exists ¬ neg ¬ lnot ∞ infty … ldots … dots … dotsc ⋯ cdots ⋯ dotsb ⋮ vdots ⋱ ddots
        ′ prime ⊤ top ⊤ intercal ⊥ bot † dagger ∇ nabla ∂ partial √ surd ∅ emptyset ∅ varnothing ℵ aleph ℜ Re ℑ Im
        ∠ angle △ triangle ⟨ langle ⟩ rangle ⌊ lfloor ⌋ rfloor ⌈ lceil ⌉ rceil { lbrace } rbrace [ lbrack ] rbrack
        | vert | lvert | rvert ‖ Vert ‖ lVert ‖ rVert""",
}
#: By the name of the command.
SYMBOLS = {
    name: Symbol(text, role)
    for role, table in _NAMED.items()
    for text, name in zip(table.split()[::2], table.split()[1::2], strict=True)
}
