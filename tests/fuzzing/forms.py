"""The tables from which `generating` draws. A law is true, but for a side condition or a random relation."""


def table(text):
    return [form.strip() for line in text.strip().splitlines() for form in line.split(" | ")]


LEAVES = {
    "S": ["<K>"],
    "K": table("0 | 0 | 1 | 1 | 2 | 2 | 3 | -1 | -2 | 1/2 | -1/2 | 1/3 | 3/2 | 0.1 | 10 | 1e-3 | 4"),
    "I": table("0 | 1 | 1 | 2 | 3 | -1"),
    "N": table("1 | 2 | 3 | 4 | 5 | 6"),
    "R": ["=", "=", "<=", "<=", ">=", ">=", "<", ">", "!="],
    "V": table("ones(#) | [i for i in 1..#] | [(-1)^i for i in 1..#] | [<S:i> for i in 1..#] | unit(#, <I>)"),
    "M": table("eye(#) | outer(<V>, <V>) | diag(<V>) | [[<S:ij> for j in 1..#] for i in 1..#]"),
    "P": table("<S> <R> <S> | <S> <R> <K> | <S> > 0 | <S> <R> <S> | <S> <R> <K> | <S> >= 0 | true | false"),
    "F": table("t => <S:t> | t => t^2 | abs | relu | exp | t => <S:t> * <S:t>"),
    "D": table("[0, 1] | (0, 1) | (0, 1] | [-1, 1] | real | (0, inf) | [1, inf) | [0, inf) | [1, 2] | (-inf, 0]"),
    "B": table("[0, 1] | (0, 1) | [-1, 1] | [1, 2] | [-2, 1/2) | [1, 0] | (0, 3]"),
    "Q": table("""
        continuous | uniformly_continuous | differentiable | differentiable(2) | measurable | lipschitz | bounded
        lipschitz(<K>) | lipschitz(1) | essentially_bounded | integrable | lp(2) | convex | concave | increasing
        decreasing | strictly_increasing | strictly_decreasing | injective | even | odd | borel
        differentiable_at(<K>) | holder(1/2, <K>) | polynomial(<I>) | piecewise_linear | piecewise_linear(<N>)
    """),
    "G": table("""
        cyclic(<N>) | dihedral(<N>) | direct_product(cyclic(2), cyclic(<N>)) | quaternion | symmetric_group(3)
        dicyclic(3) | alternating_group(3) | alternating_group(4)
    """),
    "A": table("""
        cycle(<N>) | path(<N>) | complete(<N>) | disjoint_union(path(2), complete(3)) | graph6("Cr") | graph6("DhC")
    """),
    "L": ['regex("<E><E>", "ab")', 'regex("<E>|<E>", "ab")', 'regex("(<E><E>)*", "ab")'],
    "X": table("""
        inf | -inf | true | "ab" | sum(1 / k for k in 1..inf) | sup(t for t in <D>) | if <P> then inf else <S> | 10^10^2
        [<S>] | [[<S>]] | [<S>, <S>] | ones(<I>) | <V>[<I>..<I>] | <M>[<I>..<I>, 1] | sum([i, 1] for i in <I>..<I>)
        (s, t) => s * t | t => [t, <S:t>] | w => sum(w) | if <P> then <F> else <F> | t => <P:t> | t => s => s + t | <L>
        integral(<S:t> for t in <D>) | deriv(<F>, <S>, <I>) | <F> in <D> -> <D> | <V> in simplex(<I>) | <F> is <Q>
        count(<P:s> for s in {t in <I>..<I>: <P:t>}) | max(sum(w) for w in <D>^<I>) | forall p in bool: p or <P>
        sum(<S:s> for s in {<S>, <K>, <S>}) | integral(w[1] for w in <B>^<I>) | irrep_dims(<G>) | <M> in graphs(<I>)
        fourier_opnorm(cyclic(#), <V>) | fourier_power(cyclic(#), <V>) | pieces(<F>, <S>, <S>) | <M> in groups(<I>)
        <F> is differentiable_at(<S>) | <F> is <Q> on <I>..<I> | <F> is <Q> on {<S>, <S>} | <F> is <Q> on <D>^#
    """),
    "Z": table("complex(<S>, <S>) | complex(<K>, <K>) | complex(0, 1) | cis(<K>) | cis(2 * pi * <I> / <N>) | <S>"),
    "C": table("complex(<V>, <V>) | cis(<V>) | [<Z:i> for i in 1..#]"),
    "H": table("complex(<M>, <M>) | <M> | [[<Z:ij> for j in 1..#] for i in 1..#] | outer(<C>, conj(<C>))"),
    "T": table("{<K>, <S>} | {<K>, <K>, <K>} | (<I>..<I>) | {<S:i> for i in 1..<N>} | {i in 0..4: <P:i>}"),
    "U": table("""
        interval(<K>, <K>) | {t in <B>: <P:t>} | union(<B>, <B>) | intersection(<B>, <D>) | interval(0, <K>)^2 | <T>
        {w in [0, 1]^2: w[1] <R> <K> * w[2]} | {<S:t> for t in <B>}
    """),
    "W": table("""
        rademacher | bernoulli(<K>) | bernoulli(1/3) | discrete([<S>, <K>], [1/4, 3/4]) | categorical([1/2, 0, 1/2])
        normal(<K>, <K>) | normal(0, 1) | uniform(<K>, <K>) | uniform(0, 1) | law(<S:s> for s ~ rademacher)
    """),
    "Y": table("n | n | eps | 1/eps | log(n) | log(1/eps) | d | <K> | n^d | eps^(-d) | 2^n | sqrt(n)"),
    "E": ["a", "b", "a*", "(ab)+", "(a|b)", "b?", "(aa)*", "(a|bb)*"],
}

RATIONAL = {
    "S": table("""
        <S> + <S> | <S> + <S> | <S> - <S> | <S> - <S> | <S> * <S> | <S> * <S> | <S> / <S> | -<S> | <S>^2 | <S>^3
        <S>^<I> | <K> * <S> | abs(<S>) | relu(<S>) | min(<S>, <S>) | max(<S>, <S>) | sign(<S>) | floor(<S>) | ceil(<S>)
        mod(<S>, <S>) | leaky_relu(<S>, <K>) | if <P> then <S> else <S> | indicator(<P>) | 1 / (1 + <S>^2) | <F>(<S>)
        sum(<S:i> for i in <I>..<I>) | prod(<S:j> for j in <I>..<I>) | max(<S:i> for i in <I>..<I> if <P:i>)
        count(<P:i> for i in <I>..<I>) | sum(<S:s> for s in {<S>, <S>}) | <V>[<I>] | binomial(<I>, <I>) | factorial(<I>)
    """),
    "I": table("<I> + <I> | <I> - <I> | 2 * <I> | <I> + 1 | floor(<S>) | mod(<I>, 2) | min(<I>, <I>) | <I> / 2"),
    "V": table("""
        <V> + <V> | <V> - <V> | <S> * <V> | <V> * <V> | <V> / <V> | <V>^2 | abs(<V>) | relu(<V>) | <V> - <S> | -<V>
        <M> @ <V> | <V> @ <M> | diag(<M>) | <M>[<I>] | [<S:i> for i in 1..#] | [<V>[i] * <S:i> for i in 1..#]
        if <P> then <V> else <V> | max(<V>, <V>) | [<V>[# + 1 - i] for i in 1..#] | [<V>[i + 1] for i in 0..# - 1]
    """),
    "M": table("""
        <M> + <M> | <M> @ <M> | transpose(<M>) | hadamard(<M>, <M>) | <S> * <M> | inv(<M>) | outer(<V>, <V>) | abs(<M>)
    """),
    "P": table("""
        <S> <R> <S> | <S> <R> <S> | <S> <R> <S> | <S> <R> <S> <R> <S> | not <P> | <P> and <P> | <P> or <P>
        <P> implies <P> | <P> iff <P> | <S> in <D> | <S> in int | <S> in {<S>, <S>} | forall i in <I>..<I>: <P:i>
        exists j in <I>..<I>: <P:j> | forall s in <D>: <P:s> | exists t in <D>: <P:t> | if <P> then <P> else <P>
        forall s in <D>: exists t in <D>: <P:st> | exists k in nat: <P:k> | forall s in {t in <D>: <P:t>}: <P:s>
    """),
}
RATIONAL |= {
    "Z": table("""
        <Z> + <Z> | <Z> - <Z> | <Z> * <Z> | <Z> / <Z> | <Z>^<I> | conj(<Z>) | exp(<Z>) | dot(<C>, <C>)
        det(<H>) | sum(<C>)
        prod(<C>) | trace(<H>) | <C>[<I>] | sum(<Z:i> for i in <I>..<I>) | prod(<Z:j> for j in <I>..<I>)
        if <P> then <Z> else <Z>
    """),
    "C": table("<C> + <C> | <Z> * <C> | <C> * <C> | conj(<C>) | <H> @ <C> | <C>^<I> | diag(<H>)"),
    "H": table("<H> @ <H> | adjoint(<H>) | transpose(<H>) | inv(<H>) | matrix_power(<H>, <I>) | <H> + <H> | <Z> * <H>"),
    "T": table("union(<T>, <T>) | intersection(<T>, <T>) | intersection(<D>, <T>) | {<S:s> for s in <T> if <P:s>}"),
    "Y": table(
        "<Y> + <Y> | <Y> * <Y> | <Y> * <Y> | <Y> / <Y> | <Y>^<K> | ceil(<Y>) | max(<Y>, <Y>) | <Y> - <Y> | log(<Y>)"
    ),
}
_SPECIAL = """sqrt sqrt exp exp log log log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh atanh erf erfc gamma
    sigmoid softplus silu gelu elu normal_cdf normal_pdf"""
ALL = {
    **RATIONAL,
    "S": [
        *RATIONAL["S"],
        *(f"{name}(<S>)" for name in _SPECIAL.split()),
        *table("<S>^<S> | <S>^<K> | e^<S> | pi * <S> | sqrt(1 + <S>^2) | log(1 + <S>^2) | 2^<S> | norm(<V>)"),
    ],
    "V": [*RATIONAL["V"], *table("softmax(<V>) | exp(<V>) | log(<V>) | sqrt(<V>) | tanh(<V>) | sigmoid(<V>)")],
    "M": [*RATIONAL["M"], *table("softmax_rows(<M>) | softmax_cols(<M>)")],
}

SCALAR_DOMAINS = table("real | real | <D> | <D> | <D> | <B> | <B> | int | {<K>, <K>} | [<S>, <S>] | (<S>, inf)")
INTEGER_DOMAINS = table("nat | nat | size | int | -2..3 | 0..20")
VECTOR_DOMAINS = table("real^# | real^# | <D>^# | <D>^# | simplex(#) | {-1, 1}^# | (0..2)^#")

SCALAR_LAWS = table("""
    <S1> <R> <S1> | <S1> - <S1> = 0 | <S1> / <S1> = 1 | 0 * <S> = 0 | <S>^0 = 1 | 0^<S> <R> 0 | 1^<S> = 1 | <S>^2 <R> 0
    sqrt(<S1>^2) <R> <S1> | sqrt(<S1>)^2 = <S1> | sqrt(<S1> * <S2>) = sqrt(<S1>) * sqrt(<S2>) | <S>^<S> >= 0
    (<S1>^<K1>)^<K2> <R> <S1>^(<K1> * <K2>) | (<S1>^<S2>)^<S3> = <S1>^(<S2> * <S3>) | (abs(<S1>)^<K1>)^<K2> >= 0
    <S1>^(<S2> + <S3>) = <S1>^<S2> * <S1>^<S3> | (<S1> * <S2>)^<K1> = <S1>^<K1> * <S2>^<K1> | 1 / (1 / <S1>) = <S1>
    exp(log(<S1>)) = <S1> | log(exp(<S1>)) = <S1> | log(<S1> * <S2>) = log(<S1>) + log(<S2>) | exp(<S1>) <R> 1 + <S1>
    log(<S1>^2) = 2 * log(<S1>) | exp(<S1> + <S2>) <R> exp(<S1>) * exp(<S2>) | log(<S1>) <R> <S1> - 1
    <S1>^2 + <S2>^2 <R> 2 * <S1> * <S2> | (<S1> + <S2>)^2 <R> <S1>^2 + 2 * <S1> * <S2> + <S2>^2
    abs(<S1> + <S2>) <R> abs(<S1>) + abs(<S2>) | abs(<S1> * <S2>) <R> abs(<S1>) * <S2> | abs(<S1>) <R> <S1>
    <S1> <R1> <S2> implies <S1> * <S3> <R1> <S2> * <S3> | <S1> <R1> <S2> implies <F1>(<S1>) <R1> <F1>(<S2>)
    <S1> < <S2> implies 1 / <S2> < 1 / <S1> | <S1> < <S2> implies <S1> + 1 <= <S2> | <S1> / <S2> * <S2> = <S1>
    floor(<S1>) <R> <S1> | ceil(<S1>) <R> floor(<S1>) + 1 | floor(<S1> + <S2>) <R> floor(<S1>) + floor(<S2>)
    floor(<S1> + <I1>) = floor(<S1>) + <I1> | 0 <= mod(<S>, <S1>) < <S1> | sign(<S1>) * <S1> = abs(<S1>)
    max(<S1>, <S2>) + min(<S1>, <S2>) <R> <S1> + <S2> | max(<S1>, <S2>) * <S3> = max(<S1> * <S3>, <S2> * <S3>)
    relu(<S1>) - relu(-<S1>) = <S1> | sin(<S1>)^2 + cos(<S1>)^2 <R> 1 | abs(sin(<S1>)) <R> abs(<S1>) | tanh(<S>) <R> 1
    sigmoid(<S1>) + sigmoid(-<S1>) = 1 | softplus(<S1>) <R> relu(<S1>) | asin(sin(<S1>)) = <S1> | cos(<S>) <R> 1
    tan(atan(<S1>)) = <S1> | gamma(<S1> + 1) = <S1> * gamma(<S1>) | erf(-<S1>) <R> -erf(<S1>)
    gelu(<S1>) <R> relu(<S1>)
    <P1> or not <P1> | <P1> implies <P1> | (<P1> and <P2>) implies <P2> | (<P1> and <P2>) iff (<P2> and <P1>)
    (if <P1> then <S1> else <S2>) <R> max(<S1>, <S2>) | exists t in <D>: t <R> <S> | exists t in real: t * <S> = <S>
    exists t in real: t^2 = <S> | exists k in int: k <R> <S1> <R> k + 1 | forall s in [<S1>, <S2>]: <S1> <R> <S2>
    (forall s in <D1>: <P1:s>) implies (exists s in <D1>: <P1:s>) | <S1> != 0 implies <S1> / <S1> = 1
""")
FROM_ARRAYS = table("""
    sum(<V>) | prod(<V>) | mean(<V>) | max(<V>) | min(<V>) | dot(<V>, <V>) | norm(<V>) | norm(<V>, <K>) | <V>[<I>]
    norm(<V>, inf) | logsumexp(<V>) | max(softmax(<V>)) | trace(<M>) | det(<M>) | rank(<M>) | frobenius(<M>)
    opnorm(<M>) | opnorm(<M>, 1) | opnorm(<M>, inf) | <M>[<I>, <I>] | sum(<V>[<I>..<I>]) | len(<V>[1..<I>])
""")
ARRAY_LAWS = table("""
    dot(<V1>, <V2>) <R> norm(<V1>) * norm(<V2>) | norm(<V1> + <V2>) <R> norm(<V1>) + norm(<V2>) | norm(<V>) <R> 0
    norm(<V1>, <K>) <R> norm(<V1>, inf) | norm(<V1>)^2 <R> dot(<V1>, <V1>) | norm(<S1> * <V1>) <R> <S1> * norm(<V1>)
    sum(<V1> + <V2>) <R> sum(<V1>) + sum(<V2>) | sum(<V1> * <V2>) <R> sum(<V1>) * sum(<V2>) | sum(softmax(<V>)) <R> 1
    min(<V1>) <R> mean(<V1>) | max(<V1>) <R> <V1>[<I>] | max(<V1> + <V2>) <R> max(<V1>) + max(<V2>) | <V1> <R> <V1>
    max(<S1> * <V1>) <R> <S1> * max(<V1>) | logsumexp(<V1>) <R> max(<V1>) | softmax(<V1> + <S>) = softmax(<V1>)
    sum(<V1>) <R> # * max(<V1>) | prod(<V1> * <V2>) = prod(<V1>) * prod(<V2>) | prod(<S1> * <V1>) = <S1> * prod(<V1>)
    exists i in 1..#: <V1>[i] <R> mean(<V1>) | forall i in <I>..#: <V1>[i] <R> max(<V1>) | abs(<V1>) <R> <V1>
    <V1> <R1> <V2> implies sum(<V1>) <R1> sum(<V2>) | <V1> != <V2> implies norm(<V1> - <V2>) > 0 | <V1> / <V1> = 1
    sum(<V1>[1..<I>]) <R> sum(<V1>) | sum([<V1>[# + 1 - i] for i in 1..#]) = sum(<V1>) | sum(<V1> - mean(<V1>)) = 0
    <M1> @ <M2> = <M2> @ <M1> | trace(<M1> @ <M2>) = trace(<M2> @ <M1>) | det(<M1> @ <M2>) <R> det(<M1>) * det(<M2>)
    transpose(<M1> @ <M2>) = transpose(<M2>) @ transpose(<M1>) | inv(<M1>) @ <M1> = eye(#) | rank(<M>) <R> #
    (transpose(<M1>) @ <M1>) is psd | (<M1> + transpose(<M1>)) is symmetric | <M> is invertible | <M> is orthogonal
    opnorm(<M1>) <R> frobenius(<M1>) | norm(<M1> @ <V1>) <R> opnorm(<M1>) * norm(<V1>) | rank(outer(<V>, <V>)) <R> 1
    dot(<V1>, <M1> @ <V2>) = dot(<V1> @ <M1>, <V2>) | <M> is psd | grad(w => dot(w, <V1:w>), <V2>) <R> <V>
""")
BLOCK_TERMS = [
    *table("""
        argmax(<V>) | argmin(<V>) | hardmax(<V>)[<I>] | dot(hardmax(<V>), <V>) | trace(hardmax_rows(<M>) @ <M>)
        hardmax_cols(<M>)[1, #] | concat(<V>, <S>, <V>)[<I> + #] | norm(concat(<V>, zeros(<N>)), 1) | flatten(<M>)[<N>]
        hstack(<M>, <V>)[#, <N>] | vstack(<V>, <M>)[<N>, 1] | frobenius(hstack(<M>, zeros(#, 2), <M>)) | <V> · <V>
        det(vstack(hstack(<M>, <M>), hstack(zeros(#, #), <M>))) | sum(<M>[:, <I>]) | sum(<M>[1..<I>, <I>..#]) | ‖<V>‖
        <V>^T @ <M> @ <V> | trace(<V> @ <V>^T) | trace(<M>^<I>) | trace(<M>^T @ <M>) | <V>[[#, 1, <I>]][<N>]
        matrix_product(<M:i> + i * eye(#) for i in <I>..<I>)[1, #] | [<M>, <M>][<I>][#, 1] | sum(<M>[:, [1, #]])
        ([<S>, <K>, 1] × [1, <S>, <K>])[<I>] | sum(sum(i * <V:i> for i in 1..<N>)) | softmax(<V>^T @ <M>)^T[1]
    """),
    "|<S> - argmax(<V>)|",
]
BLOCK_LAWS = table("""
    <V1>[argmax(<V1>)] <R> max(<V1>) | argmin(<V1>) <R> argmax(-<V1>) | argmax(<V1> + <S>) <R> argmax(<V1>)
    sum(hardmax(<V>)) <R> 1 | dot(hardmax(<V1>), <V1>) <R> max(<V1>) | hardmax(<S> * <V1>) = hardmax(<V1>)
    hardmax_rows(<M1>) = hardmax_cols(<M1>^T)^T | hardmax(<V1>) = unit(#, argmax(<V1>))
    dot(unit(#, <I1>), <V1>) = <V1>[<I1>]
    sum(concat(<V1>, <V2>)) <R> sum(<V1>) + sum(<V2>) | norm(concat(<V1>, <S>)) <R> norm(<V1>) | <V> <R> zeros(#)
    hstack(<M1>, <M2>) @ concat(<V1>, <V2>) = <M1> @ <V1> + <M2> @ <V2> | vstack(<M1>, <M2>)^T = hstack(<M1>^T, <M2>^T)
    vstack(<M1>, <M2>) @ <V1> <R> concat(<M1> @ <V1>, <M2> @ <V1>) | norm(flatten(<M1>)) <R> frobenius(<M1>)
    flatten(<M1>)[<I1>] = <M1>[1, <I1>] | <M1>[:, <I1>] = <M1> @ unit(#, <I1>)
    concat(<V1>, <V2>)[# + <I1>] = <V2>[<I1>]
    <M1>^(<I1> + <I2>) = <M1>^<I1> @ <M1>^<I2> | matrix_product(<M1> for i in 1..<I1>) = <M1>^<I1>
    matrix_product(<M1:i> for i in 1..2)^T = matrix_product(<M1:i>^T for i in 1..2) | <V1>^T @ <V2> <R> <V1> · <V2>
    forall p in permutations(#): max(<V1>[p]) <R> max(<V1>) | exists p in permutations(#): <V1>[p][1] <R> min(<V1>)
    forall X in (real^(#, #))^2: trace(X[1] @ X[2]) <R> trace(X[2] @ X[1]) | <V> not in simplex(#)
    forall p in [1, inf]: norm(<V1>, p) <R> norm(<V1>, 1) | forall p in [<K>, inf]: 1 / p <R> <K>
""")
GRID_TERMS = table("""
    sum(<S:w> * sum(w) for w in (0..<I>)^#) | count(sum(w) <R> <I> for w in {-1, 1}^#) | len(permutations(<N>))
    max(dot(w, <V:w>) for w in {-1, 1}^#) | sum(w[1] * <V>[w[#]] for w in permutations(#)) | len((<I>..<I>)^#)
    prod(1 + w[1] for w in (0..1)^# if <P:w>) | min(norm(w - <V>, 1) for w in (-1..2)^#) | inf(sum(w) for w in <T>^#)
    integral(w[1] * w[#] + <K> for w in <B>^#) | prob(w[1] <R> w[#] for w in permutations(#))
    count(p implies <P> for p in bool) | sum(len(E) for E in subsets(<T>))
""")
GRID_LAWS = table("""
    sum(1 for w in (0..<I1>)^#) <R> (<I1> + 1)^# | sum(dot(w, <V>) for w in {-1, 1}^#) <R> 0
    max(dot(w, <V1>) for w in {-1, 1}^#) <R> norm(<V1>, 1) | count(true for w in permutations(<I1>)) <R> factorial(<I1>)
    sum(prod(w) for w in (1..<I1>)^#) <R> sum(i for i in 1..<I1>)^#
    forall w in permutations(#): sum(<V1>[w]) = sum(<V1>)
    exists w in (<I>..<I>)^#: norm(w - <V>, inf) <R> <K> | forall w in permutations(<I1>): w[1] <R> <I1>
    sum(dot(w, <V1>)^2 for w in {-1, 1}^#) <R> 2^# * norm(<V1>)^2 | forall w in (0..<I>)^#: <P:w>
""")
BINDER_LAWS = table("""
    sum(1 for i in <I1>..<I2>) <R> <I2> - <I1> + 1 | sum(<S1> for i in 1..<I1>) <R> <I1> * <S1>
    sum(i for i in 1..<I1>) <R> <I1> * (<I1> + 1) / 2 | prod(<S1> for i in 1..<I1>) <R> <S1>^<I1>
    sum(<S1:i> for i in <I1>..<I2> + 1) = sum(<S1:i> for i in <I1>..<I2>) + (i => <S1:i>)(<I2> + 1)
    sum(<S1:i> for i in <I1>..<I2>) + sum(<S1:i> for i in <I2> + 1..<I3>) = sum(<S1:i> for i in <I1>..<I3>)
    sum(<F1>(i + 1) - <F1>(i) for i in <I1>..<I2>) = <F1>(<I2> + 1) - <F1>(<I1>)
    sum(<F1>(i + <I3>) for i in <I1>..<I2>) = sum(<F1>(i) for i in <I1> + <I3>..<I2> + <I3>)
    sum(<S1:ij> for i in 1..<I1> for j in 1..<I2>) = sum(<S1:ij> for j in 1..<I2> for i in 1..<I1>)
    sum(<S1:ij> for i in 1..<I1> for j in 1..i) <R> sum(<S1:ij> for j in 1..<I1> for i in j..<I1>)
    sum(<S1:i> * <S2:i> for i in 1..<I1>) <R> <S2:i> * sum(<S1:i> for i in 1..<I1>)
    sum(<S:i>^2 for i in <I>..<I>) <R> 0 | prod(<S:i>^2 for i in <I>..<I>) <R> 0
    count(<P:i> for i in 1..<I1>) <R> <I1>
    sum(<F1>(i) for i in 1..<I1> if i = <I2>) = <F1>(<I2>) | max(<F1>(i) for i in <I1>..<I>) <R> <F1>(<I1>)
    sup(<S1:s> for s in <D1>) <R> inf(<S1:s> for s in <D1>) | max(s for s in <D>) <R> <K>
    sup(<S:k> for k in nat) <R> inf
    inf(<S:s>^2 for s in <D>) <R> 0 | exp(sum(<S1:i> for i in 1..<I1>)) <R> prod(exp(<S1:i>) for i in 1..<I1>)
    sum(binomial(<I1>, k) for k in 0..<I1>) <R> 2^<I1> | factorial(<I1> + 1) <R> (<I1> + 1) * factorial(<I1>)
    (-1)^(2 * <I>) = 1 | mod(<I1> * (<I1> + 1), 2) <R> 0 | 2^<I1> <R> <I1> | 2 * <I> != 2 * <I> + 1
""")
RECURSIONS = table("""
    def r(k, s) = if k = 0 then <S:s> else r(k - 1, s) + <S:ks>
    def r(k, s) = if k <= 0 then 1 else <S:s> * r(k - 1, s)
    def r(k, s) = if k = 0 then s else r(k - 1, <S:s> / 2) | def r(k, s) = if k <R> <I> then s else r(k - 2, s) + 1
    def r(k, s) = if k <= 1 then <S:k> else r(k - 1, s) + r(k - 2, s) | def r(k, s) = if k = 0 then s else r(k, s) + 1
    def r(k, s) = if k <= <I> then 0 else 1 + r(floor(k / 2), s) | def r(k, s) = <S:s> + sum(r(j, s) for j in 0..k - 1)
""")
RECURSION_LAWS = table("""
    r(n, x) <R> 0 | r(n + 1, x) <R> r(n, x) | r(n, x) <R> x^n | r(n, x) <R> x + n | r(<I>, x) <R> <S>
    r(n, x) <R> x / 2^n
""")
FUNCTION_LAWS = table("""
    f is <Q> | f is <Q> | f is <Q> on <D> | (t => <F>(t) + <F>(t)) is <Q> on DOMAIN | (t => -f(t)) is <Q> on DOMAIN
    (t => <F>(t) * <F>(t)) is <Q> on DOMAIN | (t => <F>(f(t))) is <Q> on DOMAIN | x <R> y implies f(x) <R> f(y)
    f((x + y) / 2) <R> (f(x) + f(y)) / 2 | abs(f(x) - f(y)) <R> <K> * abs(x - y) | deriv(f, x) <R> <K>
    f(x) <R> sup(f(t) for t in DOMAIN) | integral(f(t)^2 for t in DOMAIN) <R> 0 | f(x) <R> max(f(t) for t in DOMAIN)
    (t => f(t) <R> <K>) is true_almost_everywhere on DOMAIN | (t => t != x) is true_almost_everywhere on DOMAIN
""")
CALCULUS_TERMS = table("""
    deriv(t => <S:t>, <K>) | deriv(t => <S:t> * <S:t>, <K>) | deriv(t => <S:t> * <S:t>, <K>, 2)
    integral(<S:t> for t in <B>) | integral(<S:t> * <S:t> for t in <B>) | integral(<S:t> * exp(-t) for t in <D>)
    integral(t^<K> for t in <D>) | integral(<S:t> / (1 + t^2) for t in <D>) | integral(<S:st> for s in <B> for t in <B>)
    sum(<S:k> / 2^k for k in <I>..inf) | sum(<K>^k for k in <I>..inf) | sum(k^<K> for k in <I>..inf)
    sum(<K>^k / factorial(k) for k in 0..inf) | sum((-1)^k * <S:k> / k^2 for k in 1..inf) | sup(<S:t> for t in <D>)
    min(<S:t> for t in <B>) | sum(grad(w => <S> * dot(<V:w>, <V:w>), [<K>, <K>]))
    integral(<S:t> for t in <B> if <P:t>)
    trace(hessian(w => dot(<V:w>, <V:w>), [<K>, <K>])) | det(jacobian(w => <V:w> * w, [<K>, <K>]))
""")
CALCULUS_LAWS = table("""
    deriv(t => <S:t>, x) <R> <S> | deriv(t => t^<K1>, x) = <K1> * x^(<K1> - 1) | deriv(t => <F>(t)^2, x) <R> 0
    deriv(t => <F1>(t) + <F2>(t), x) = deriv(<F1>, x) + deriv(<F2>, x) | deriv(t => <S1> * t, x) = <S1>
    integral(<S1> for t in [0, x]) <R> <S1> * x | integral(t for t in [<K1>, x]) <R> (x^2 - <K1>^2) / 2
    integral(<S:t>^2 for t in <D>) <R> 0 | integral(t^x for t in <D>) < inf | integral(<S:t> for t in <D>) <R> inf
    sum(x^k for k in 0..inf) <R> 1 / (1 - x) | sum(k^x for k in 1..inf) <R> inf | sum(<S:k> for k in 1..inf) <R> inf
""")
APPROACHES = [
    *[("real", point) for point in ("0", "0+", "0-", "1", "inf", "-inf")],
    *[("(0, inf)", point) for point in ("0", "0+", "inf", "inf", "1-")],
    *[("size", "inf"), ("nat", "inf"), ("int", "0"), ("[0, 1]", "1"), ("[0, 1]", "inf")],
]
LIMITS = table("""
    <S:x> -> <K> | <S:x> -> 0 | <S:x> -> inf | <S:x> / <S:x> -> <I> | <S:x> / x -> 0 | x * <S:x> -> 0 | <S:x> -> -inf
    <S:x> = O(<S:x>) | <S:x> = o(<S:x>) | <S:x> = Omega(<S:x>) | <S:x> = Theta(x^<K>) | <S:x> = O(1) | <S:x> = O(x^<K>)
""")
STRUCTURE_TERMS = table("""
    compose(<G>, <N>, <N>) | inverse(<G>, <N>) | order(<G>) | max(irrep_dims(<G>)) | cliques(<A>, <I>) | det(<A>)
    count(compose(<G1>, k, k) = 1 for k in 1..order(<G1>)) | trace(<A1> @ <A1> @ <A1>) | rank(<A>) | opnorm(<A>)
    monoid_size(<L>) | count(accepts(<L>, w) for w in (1..2)^3) | count(C is connected for C in graphs(3)) | <A>[1, 2]
    pieces(t => relu(<K> * t + <K>) - abs(t - <K>), -2, 2) | activation_regions(t => relu(relu(t) - <K>), -1, <K>)
    fourier_power(cyclic(3), [<K>, <K>, 1])[<I>] | fourier_opnorm(cyclic(4), [<K>, 0, <K>, 1])[<N>]
    irrep_dims(<G>)[<N>]
""")
STRUCTURE_LAWS = table("""
    <G> is abelian | sum(irrep_dims(<G1>)^2) <R> order(<G1>)
    forall k in 1..<N>: compose(<G1>, k, inverse(<G1>, k)) = 1
    <A> is connected | <A> is bipartite | <A> is regular | isomorphic(<A>, <A>) | wl_equivalent(<A>, <A>, <I>)
    <A1> is bipartite implies cliques(<A1>, 3) <R> 0 | sum(<A1>) <R> 2 * cliques(<A1>, 2) | <A1>[1, 2] <R> <A1>[2, <N>]
    <L> is r_trivial | wl_equivalent(cycle(6), disjoint_union(<A>, cycle(3)), <I>)
    <L> is star_free | <L> is commutative | accepts(<L>, [<I>, 2, 1]) | exists w in (1..2)^<N>: accepts(<L>, w)
""")
PROOFS = table("""
    have <S1> <R> <S2>; show <S1> <R> <S2> | have <P1>; have <P2>; show <P1> and <P2> | have <P>; show <P>
    obtain t in <D>: t <R> <S1>; have t <R> <S1>; show exists s in real: s <R> <S1>
    obtain k in nat: k > <S1>; have k <R> <S1>; show <S1> <R> <K> | take t = <S1>; show exists t in <D>: t <R> <S1>
    obtain t in real: t * <S1> = 1; show <S1> != 0 | have <S1>^2 >= 0; take t = <S1>^2 + 1; show exists t in <D>: <P:t>
    obtain s, t in <D>: s + <S1> < t; let d = t - s; have d > <S1>; show exists t in real: t <R> <S1>
    obtain g in real -> real: forall s in <D1>: g(s) <R> <S1:s>; have g(1) <R> <K>; show <P>
    given k in nat; induct k; show sum(<S1> * i for i in 1..k) <R> <S1> * k * (k + 1) / 2
    given k in <I>..inf; induct k; show (1 + <S1>)^k <R> 1 + k * <S1>
""")
COMPLEX_TERMS = table("""
    re(<Z>) | im(<Z>) | abs(<Z>) | re(<Z>) - im(<Z>) | norm(<C>) | norm(<C>, 1) | frobenius(<H>)
    rank(<H>) | opnorm(<H>)
""")
COMPLEX_LAWS = table("""
    abs(<Z1> * <Z2>) <R> abs(<Z1>) * abs(<Z2>) | <Z1> * conj(<Z1>) = abs(<Z1>)^2 | <Z> = <Z>
    <Z1> / <Z1> = 1 | <Z> in real
    <Z1>^(<I1> + <I2>) = <Z1>^<I1> * <Z1>^<I2> | abs(<Z1>^<I1>) <R> abs(<Z1>)^<I1> | dot(<C1>, <C1>) = norm(<C1>)^2
    sum(cis(2 * pi * j * <I1> / #) for j in 1..#) = 0 | adjoint(<H1> @ <H2>) = adjoint(<H1>) @ adjoint(<H2>)
    (1 - <Z1>) * sum(<Z1>^k for k in 0..<I1>) = 1 - <Z1>^(<I1> + 1) | abs(<Z1> + <Z2>) <R> abs(<Z1>) + abs(<Z2>)
""")
SPECTRAL_TERMS = table("""
    eigenvalues(<M1> + transpose(<M1>))[<I>] | eigenvalues(<M>)[1] | singular_values(<M>)[#] | spectral_radius(<M>)
    sum(singular_values(<H>)) | eigenvalues(<H1> + adjoint(<H1>))[#] | spectral_radius(<H>) | trace(matrix_exp(<M>))
    matrix_exp(<M>)[1, #] | abs(matrix_exp(<H>)[#, 1]) | len(spectrum(<M>))
""")
SPECTRAL_LAWS = table("""
    spectral_radius(<M1>) <R> opnorm(<M1>) | singular_values(<M1>)[1] <R> frobenius(<M1>) | <Z> in spectrum(<H>)
    sum(eigenvalues(<M1>)) <R> trace(<M1>) | eigenvalues(transpose(<M1>) @ <M1>)[#] <R> 0
    matrix_exp(<M1>) is invertible
    eigenvalues(<M1> + <M2>)[1] <R> eigenvalues(<M1>)[1] + eigenvalues(<M2>)[<I>]
    forall c in spectrum(<M1>): abs(c) <R> opnorm(<M1>, inf) | dot(<V1>, <M1> @ <V1>) <R> eigenvalues(<M1>)[1]
""")
SET_TERMS = table("""
    len(<T>) | len(<T>) | len(subsets(<T>)) | len(<U>) | measure(<U>) | covering(<T>, <K>, 2) | sup_norm(<F>, <T>)
    covering(<T>^2, <K>, inf) | modulus(<F>, <K>, <T>) | lp_norm(<F>, <K>, <B>) | lp_norm(<F> - <F>, 2, <B>)
    sum(<S:s> for s in <T>) | sup_norm(<F> ∘ <F>, <T>) | len({[i, <S:i>] for i in <T>}) | len({<T>, <T>})
""")
SET_LAWS = table("""
    len(union(<T1>, <T2>)) <R> len(<T1>) + len(<T2>) | measure(union(<U1>, <U2>)) <R> measure(<U1>) + measure(<U2>)
    <T> = <T> | <S> in <U> | <T> in subsets(<U>) | <U> is compact | <U> is convex | <U> is finite | <U> is measurable
    sup_norm(<F1> + <F2>, <U1>) <R> sup_norm(<F1>, <U1>) + sup_norm(<F2>, <U1>) | <F> is holder(1/2, <K>) on <D>
    covering(<U1>, <K>, 2) <R> len(<U1>) | lp_norm(<F1>, 1, <B1>) <R> sup_norm(<F1>, <B1>)
    <F> is polynomial(<I>) on <D>
    <F> is piecewise_linear on <D> | forall s in <T>: <P:s> | exists E in subsets(<T>): len(E) = <I>
""")
NETWORK_CLASSES = table("networks(real, real, <F>, <N>, <I>) | networks(real, real, relu, <N>, <I>, <K>)")
NETWORK_LAWS = table("""
    f is <Q> | f is polynomial(<I>) | f is piecewise_linear | abs(f(<S>)) <R> <S> | f is increasing or f is decreasing
    as_member(<F>, CLASS) is <Q> | as_member(<F>, <B> -> real)(<K>) <R> <K>
    f + f in CLASS | f ∘ f in CLASS | <K> * f in CLASS | <F> in CLASS | pieces(f, -1, 1) <R> <N> | f in CLASS
    exists g in CLASS: g(0) = <K> and g(1) = <K> and g(2) = <K>
""")
CHANCE_TERMS = table("""
    expectation(<S:s> for s ~ <W>) | expectation(s^2 * <S:s> for s ~ <W>) | variance(<S:s> for s ~ <W>)
    prob(<P:s> for s ~ <W>) | expectation(s * t + <S:st> for s, t ~ <W>) | prob(<P:ij> for i in 1..3 for j in 1..i)
    expectation(t^2 for s ~ <W> for t ~ normal(s, 1)) | expectation(sum(w)^2 for w ~ iid(<W>, 2))
    variance(w[1] * w[2] for w ~ independent(bernoulli(1/i) for i in 1..2))
    expectation(w[1]^2 for w ~ uniform_sphere(2))
    expectation(w[1] * w[2] for w ~ normal([<K>, 0], [[2, 1], [1, <K>]])) | expectation(<S:s> for s in <T>)
    expectation(expectation(s * t for t ~ <W>)^2 for s ~ <W>) | re(expectation(cis(pi * s) for s ~ <W>))
""")
CHANCE_LAWS = table("""
    expectation(<S1:s> + <S2:s> for s ~ <W1>) = expectation(<S1:s> for s ~ <W1>) + expectation(<S2:s> for s ~ <W1>)
    expectation(<S1:s> for s ~ <W1>)^2 <R> expectation(<S1:s>^2 for s ~ <W1>) | prob(<P:s> for s ~ <W>) <R> 1
    prob(s >= <K1> for s ~ <W1>) <R> expectation(s for s ~ <W1>) / <K1> | law(<S:s> for s ~ <W>) = <W>
    <W> in laws(<D>) | <F> is integrable on <W> | (t => <P:t>) is true_almost_everywhere on <W>
    expectation(s * t for s, t ~ <W1>) <R> expectation(s * s for s ~ <W1>) | variance(<S:s> for s ~ <W>) <R> 0
    variance(mean(w) for w ~ iid(<W1>, <N1>)) <R> variance(s for s ~ <W1>) / <N1>
    prob(<P1:s> or <P2:s> for s ~ <W1>) <R> prob(<P1:s> for s ~ <W1>) + prob(<P2:s> for s ~ <W1>)
""")
RATES = table("<Y> ≲ <Y> | <Y> ≲[d] <Y> | <Y> ≳[d] <Y> | <Y1> + <Y2> ≲ max(<Y1>, <Y2>) | <Y1> * <Y> ≲[d] <Y1>")
